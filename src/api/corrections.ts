export { describeChange } from "../render/change-text.js";
