"""The WSGI entry for deployments: `gunicorn server:app`. See docs/deployment.md.

INTERVAL_PROJECT names the folder, INTERVAL_TOKEN is the owner's token, and INTERVAL_HOSTS lists
the host names that the server is reached by.
"""

from interval.web import from_environment

app = from_environment()
