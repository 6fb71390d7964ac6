import { API, call, get } from "./api.js";
import { byId, element, onSubmit, showProblem, when } from "./dom.js";

async function drawTokens() {
  const line = ({ key, created }) => {
    const revoke = () => call("DELETE", `${API}tokens/${key}/`).then(() => ((byId("token").hidden = true), drawTokens()), showProblem);
    return element("li", {}, element("div", {}, `${key}…`, element("span", { class: "quiet" }, when(created))), element("button", { class: "plain", type: "button", click: revoke }, "Revoke"));
  };
  byId("tokens").replaceChildren(...(await get(`${API}tokens/`)).map(line));
}

onSubmit("new-token", async () => {
  const { token } = await call("POST", `${API}tokens/`);
  Object.assign(byId("token"), { value: token, hidden: false }).select();
  await drawTokens();
});
drawTokens().catch(showProblem);
