"""The method's tuned constants, each with its reason. They are the same for every data set.

A change here can move the figures in docs/results.md. The settings of the two published methods
stay beside their code, since they come from the papers and were not tuned.
"""

# ---- What verdicts and labels are taken to mean

USUALLY = 0.75  # the least share of a rule's matches for "usually": the form says "3 in 4"
ALWAYS = 0.98  # and for "always", which binds: the form says that every match gets the class
SLIP = 0.02  # the share of labels taken to be mistakes, so that one cannot bend the model
PROGRAM_IS_RIGHT = 0.6  # the chance, before any check, that its labels of a class are all sound
VAGUENESS = 0.3  # of a person's sense of a share, in log odds: she sees only five matches

# ---- How much is computed

# Texts that a student waits for. Words and the cascade's encoder then classify the rest.
NEEDED_TEXTS = 6_000
# The most that are held in memory and embedded. They are a fair sample, and the rest stay on disk.
POOL_TEXTS, POOL_CHARACTERS = 200_000, 60_000_000

# ---- The teacher's features

SAMPLE = 3_000  # texts that teachers and selectors read, so a refit does not grow with the pool
TOPIC_TOKENS = 64  # that the topic encoder reads: it is slow, and a topic shows early
# Components kept of each view. More made a refit slower and no better.
EMBEDDING_WIDTH, TERM_WIDTH, PROMPT_WIDTH = 256, 96, 64
# Each view's share of the variance, against the embedding's 1. Words alone mislead more often.
TERM_SHARE, PROMPT_SHARE = 0.4, 0.8
# In the topical space: the same for the topic encoder, and for a text's neighbourhood.
TOPIC_WIDTH, NEIGHBOURHOOD_WIDTH = 192, 160
TOPIC_SHARE, NEIGHBOURHOOD_SHARE = 4.0, 3.0
TOPICAL_WIDTH = 448  # components kept of all its views together: they have 98% of the variance
NEIGHBOURS, WALK_STEPS = 10, 8  # a label reaches about as far as a walk of this many steps
BRIDGE_RIDGE = 1.0  # for estimates from the embedding alone, of texts outside the sample
LEANING = 0.1  # favours the directions in which texts differ most, as a power of their variance

# ---- The teacher's prior

# The weights' prior variances. Features have length 1, so 14 lets a few labels be decisive.
FEATURE_VARIANCE, CONSTANT_VARIANCE, RULE_VARIANCE = 14.0, 1.0, 1.5
LONE_LABELS = 4  # from so many of one class and none of another, that class is taken to be common
# What a guess adds to its class's score at first, beyond the log of the number of classes; and how
# far the answers may move that, or turn it towards another class: the sum over all classes.
GUESS_WEIGHT, GUESS_VARIANCE = 1.5, 12.0
# How many telling verdicts move the variance of rules halfway: of all rules, and of one. The
# second is small so that a few rules can say a great deal.
ALL_RULES_INERTIA, ONE_RULE_INERTIA = 3.0, 0.5
# Of the scores from descriptions: a hint, which a few labels outweigh. Half of what is above the
# second figure is gone at one label for each class. Sooner, and first answers would do harm.
DESCRIBED_SPREAD, FADED_SPREAD = 2.4, 1.1
CATCH_ALL_SPREAD = 3.5  # the same beside a catch-all: a rare class's score must start far below it
# The share of texts that one class beside a catch-all starts with, and the most for all of them.
TOPIC_PRIOR, TOPICS_PRIOR = 0.03, 0.7
RARE_ODDS = 1.5  # the log odds of that, against their being common, before any label
CUE_WEIGHT, STEM = 3.0, 6  # what a description's word adds to the score, and the letters compared
TELLING = 3.0  # the inverse document frequency from which such a word counts in full: 1 in 20
MISDESCRIBED = 0.2  # the share of labels that even a good description does not foresee
# The log of how much likelier the labels must be without a description, for it to be tested with a
# typical text, and to be taken as wrong. Hard texts alone can speak against a sound one.
SUSPICION, CONTRADICTION = 1.0, 3.0
PLAIN_CONTRADICTION = 5.0  # to be taken as wrong, going by the descriptions alone
SELF_TAUGHT_SPREAD = 1.8  # of the scores from self-training, which must not drown the answers
GUESS_SHARPNESS = 4.0  # self-training needs nearly hard guesses, or it changes nothing
# A first guess from descriptions is rougher than one from answers, so it is smoothed more.
DESCRIPTION_RIDGE, ANSWER_RIDGE = 20.0, 3.0
DESCRIPTION_WORDING = 0.25  # a description is not worded like a text: only its embedding counts
DESCRIPTION_STEPS = 3  # of self-training; more drift away from what was described
DESCRIPTION_KEPT = 0.5  # how much of the descriptions each step of self-training keeps
TEXTS_PER_CLASS = 150  # with fewer, self-training mostly repeats its own guesses

# ---- The teacher's focus

DRAWN = 1_000  # texts from beyond the sample. A refit takes a third longer with them
# Of those: for rare classes, in doubt, unlike the sample, added last, and spread evenly.
DRAWN_SHARES = (0.4, 0.25, 0.15, 0.1, 0.1)
RULE_WITNESSES = 30  # matches drawn for a rule that has too few in the sample to learn from
# Descriptions whose nearest texts have this cosine with them name topics. Each 0.1 more makes the
# topical space so many times likelier, as a log; and a catch-all means that the others are topics.
TOPICAL_LIKENESS, TOPICAL_SLOPE, TOPICAL_CATCH_ALL = 0.56, 4.0, 6.0

# ---- Fitting the teacher

ROUNDS, SWEEPS = 5, 2  # enough for the posterior to converge, and quick enough between two answers
DAMPING = 0.85  # all answers are updated at once, which would oscillate without it
TEACHER_LABELS = 2_000  # a refit's time grows with these; the student reads the rest

# ---- Choosing texts

GROUP = 5  # texts shown together, and the smallest cluster, as in Saisho's paper
GROUPS = 10  # kept from each refit, so that several experts and quick answers find one ready
CLUSTER_WIDTH = 16  # components that are clustered: density means little in more
# The texts, posterior draws and classes that batchBALD weighs. Its time grows with each.
CLUSTER_TEXTS, DRAWS, RIVAL_CLASSES = 10, 64, 4
SCORED_TEXTS, SCORED_RULES = 300, 48  # the most promising ones, whose gain is worked out
SCORED_PER_CLASS = 10  # or up to three times as many texts: the most doubtful tend to be outliers
STAND_INS = 256  # texts in doubt that stand for them all when a gain is worked out

# Beside a catch-all, these questions test how common the others are, with a text at this rank among
# those given to it. Texts at the boundary cannot show that the boundary is far off.
SOUNDINGS, SOUNDING_RANK = (2, 6, 10, 14, 22, 34, 48), 0.85
FEW_EXAMPLES = 3  # a rare class with fewer labels is looked for
# An early search asks about the text whose chance of the class is nearest the first of these.
# It stops when no text has the second.
SOUGHT_CHANCE, WORTH_A_LOOK = 0.8, 0.15

# ---- Choosing rules

RULES_PER_TEXT = 1  # one question offers all of a text's phrases
PHRASES = 8  # in one question: each has a digit key, and more would take longer to read than a text
LEAST_MATCHES = 10  # in the sample: a rule with fewer teaches less than a label
BROAD = 0.01  # the share of texts from which a rule matters to the whole, in a pool of any size
LEAST_SHARE = 0.6  # of its matches expected to have its class, or it would surely be rejected
LEAST_CHANGED = 2  # matches that now have another class, or its verdict could change nothing
LEAST_LEAN = 0.2  # of a predicate towards a class, for a person to see why it is offered
KINSHIP = 0.6  # a prompt word's matches must be this like the texts that use the word
PAIR_MARGIN = 0.05  # what a second predicate must add to the share, to be worth reading
NEAR_REPEAT = 0.7  # the overlap from which two rules' matches count as the same
UNMARKED = 0.5  # the rank of a predicate whose evidence cannot be marked: it is harder to judge
USUAL_ACCEPTANCE = 0.65  # rules are marked down while fewer than this share are accepted
# A class with this share is near what "usually" means, so a rule for it must be worth far more.
DOMINANT, DOMINANT_BAR = 0.7, 10
# After so many texts a first rule is offered, if the teacher gives its class this share of its
# matches. That puts one among the first ten questions, and seldom a poor one.
FIRST_RULE, FIRST_SHARE = range(2, 9), 0.95
WHOLE_TERM = 0.9  # a phrase that is part of one longer phrase this often is only a fragment of it
COHESION = 0.3  # "top up" is a term if this share of the texts with "top" have it

# ---- Surprises and policies

BOOSTS = (1.5, 3.0, 5.0, 10.0)  # what a phrase may add to a class's log odds; the last is a policy
BOOST_CHANCES = (0.1, 0.03, 0.01)  # of the first three, for a word: most words add nothing
# The policies that a task is expected to have, and the fewest common words to spread them over.
# More would spend labels on testing words in tasks that have none.
POLICIES, FEWEST_WORDS = 0.6, 60
LONG_PHRASE = 0.5  # a phrase's chances against a word's: it mostly repeats one of its words
# The share of the teacher's mistakes that a label mends, as learning curves show it late in a
# session; and the number of labels up to which it mends at least twice that.
LABEL_WORTH, EARLY_LABELS = 0.005, 30
# While a class with under this part of an even share keeps turning up among so many last labels,
# finding more of it goes before rules.
RARE, RECENT = 0.3, 3
VERDICT_SLIP = 0.03  # the share of verdicts taken to be mistakes: a wrong "always" is costly
SCORED_PROBES = 48  # the texts that best test their words, whose gain is worked out
# A rule is a policy if the other answers give its class less than this share of its matches. One
# that guides must be more surprising, since taking jargon for a policy wastes what it could teach.
POLICY_SHARE, GUIDING_SHARE = 0.5, 0.3
POLICY_ROUNDS = 2  # of the fit that finds this out, which need not be precise
POLICY_HOLDS = 0.9  # the share that a guiding policy starts with: the middle of "usually"
POLICY_FREEDOM = 5  # scales its word in the student, which makes that weight 25 times cheaper

# ---- Tags

TAG_STEMS = 3_000  # the commonest words that get weights; embedding them takes about two seconds
TAG_CENTRING = 0.5  # with none, two descriptions would be exact opposites
TAG_SHARE, TAGS_PER_TEXT = 0.15, 2  # a tag starts with this share of the texts, or less among many
TAG_SIGN_WEIGHT = 2.0  # of all signs together, before any answer
# How far answers may move the weights on signs, and the bias: of one tag, and of all together.
TAG_SIGN_SPREADS, TAG_BIAS_SPREADS = (0.4, 0.3), (1.7, 1.0)
TAG_FEATURE_VARIANCE = 14.0
# Of a stem's weight: of any stem, the more for one that is like the description, and at most.
TAG_STEM_VARIANCES = (0.8, 20.0, 40.0)
TAG_FREEING = 4.0  # how much of its squared weight is added to a stem's variance for the next round
TAG_SELF_TAUGHT = 4.5  # the size of the sign from similar texts, against the others' 1
TAG_ROUNDS, TAG_STEPS = 3, 15  # more of either add under half a point
# What is added to the log odds at first, and the number of labels that halves it. The likeliest
# weights leave out their own doubt, and so miss a quarter of a tag's texts. But descriptions alone
# would give a text several times too many tags.
TAG_SHIFTS = ((1.0, 200), (-1.5, 3))
TAG_GUESS_WEIGHT = 3.0  # what another system's guess adds to a tag's log odds
TAG_BOLDNESS = 2.0  # scales a student's odds: it is less sure of new texts than of its lessons
LEAST_THRESHOLD = 0.2  # or a tag that no text has would still be given to its likeliest
TAG_CANDIDATES, TAG_NOISE = 600, 0.15  # texts weighed for a question; what an answer leaves open
TAG_MATCHES = 5  # the fewest of a rule: a rare tag has few texts in all
TAG_LABEL_WORTH = 0.1  # over the number of labels: the share of a tag's texts that one more finds

# ---- The student

STUDENT_TEXTS, STUDENT_TERMS = 20_000, 50_000  # more take longer and add nothing measurable
STUDENT_CELLS = 2_000_000  # texts × classes, and terms × classes: bounds memory with many classes
LABEL_WEIGHT = 3.0  # of a person's label against a soft one, since it is right more often
PENALTY, STEPS = 0.05, 40  # light, because soft labels already smooth the fit
BALANCE = 0.5  # moves the bias towards equal classes: macro-F1 counts a rare one in full
FINETUNE_RATE, FINETUNE_EPOCHS = 2e-5, 2  # the usual gentle settings for a BERT encoder
FINETUNE_TOKENS = 400_000  # read in all, which takes a few minutes on a processor

# ---- The student's cascade

CASCADE_TEXTS, GATE_TEXTS = 1_000, 3_000  # the fewest to set a gate on, and as many as it needs
CASCADE_LOSS = 0.002  # of accuracy and of macro-F1 that the first stage may be expected to cost
LEAST_READ = 0.1  # the share that the encoder reads even so: a rare class hides among the doubtful
TOKEN_VECTOR_SHARE = 0.45  # their length against the terms' 1. More helps topics and harms tones
CASCADE_CELLS = 5_000_000  # tokens × classes, beyond which only the tokens seen get weights

# ---- The student's confidence

FOLDS, FOLD_ROUNDS, HELD_OUT = 4, 3, 300  # with more labels held out, the result hardly moves
SHARPNESS_SPREAD = 0.35  # of the log of the factor on the teacher's scores, before any label
SHARPNESS_GAIN = 1.15  # a fold lacks a quarter of the labels, and a student smooths some mistakes
TYPICAL = 0.7  # the share of texts that are taken to have no chance of a rare class
FEWEST_CALIBRATED = 100  # texts without a label; fewer would be the hard ones that are left

# ---- Topics

TOPICS = 30  # a person reads so many in a few minutes, and most tasks have fewer classes
FINER_TOPICS = 50  # once there are classes: so many can set apart a group of 1% or 2%
TOPIC_COMPONENTS = 128  # of the embedding; the rest are more about wording than subject
TOPIC_SIZE = 14  # the least on average, in a small pool: fewer texts share hardly any phrase
TOPIC_CHARACTERS = 800_000  # in the sample that is split; embedding them takes about ten seconds
TEXT_WORK = 2_500  # characters from which a longer text takes an encoder no longer
TOPIC_PHRASES, TOPIC_EXAMPLES = 8, 4  # for a class's description, and as its first examples
# Cosines with a topic's centre. From the first on, a text is a sign of what the topic is. A
# description accounts for it from the second, and a labelled text outside it from the third.
TOPIC_MEMBER, TOPIC_DESCRIBED, TOPIC_NEAR = 0.3, 0.25, 0.55

# ---- Texts unlike anything taught

FAMILIAR_GROUPS, FAMILIAR_GROUP_SIZE = 200, 12  # with fewer, one class's surge would look strange
FEWEST_FAMILIAR = 50  # texts taught on; fewer say nothing of what is usual
FAMILIAR_RIDGE = 0.3  # of the mean variance, added in every direction
LABEL_REACH = 0.03  # the share of later batches that a label among them makes familiar
USUALLY_UNLIKE = 0.05  # of texts like those taught; fewer would miss shifts to a nearby subject
TOGETHER = 3.0  # standard deviations along the direction in which a whole file is off
SHIFTED = 0.1  # a file is, once surely more than this share of it is unlike
SHIFT_TEXTS, SHIFT_CHARACTERS = 400, 120_000  # embedded of a file, which takes a second or two
