import { byId } from "./dom.js";
import { Explorer } from "./explorer.js";

new Explorer(byId("explorer"));
