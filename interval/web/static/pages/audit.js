import { teach } from "../teaching.js";

teach(true);
