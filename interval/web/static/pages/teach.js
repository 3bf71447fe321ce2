import { teach } from "../teaching.js";

teach(false);
