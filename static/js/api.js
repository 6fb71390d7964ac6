export const API = "/api/v1/";

export class ApiError extends Error {
  /** `status` is 0 when the server was not reached. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
const unreachable = () => new ApiError(0, "The server cannot be reached.");

const SLOW_MS = 700;
const slowRequests = new Set();

/** A bar runs under the header for as long as an answer is slow to come. */
function showingWait(request) {
  const draw = () => document.querySelector(".top")?.classList.toggle("waiting", slowRequests.size > 0);
  const timer = setTimeout(() => (slowRequests.add(request), draw()), SLOW_MS);
  return request.finally(() => (clearTimeout(timer), slowRequests.delete(request) && draw()));
}

/** The answer's JSON, or null when it has none. `body` is a FormData or goes as JSON. */
export async function call(method, url, body, options = {}) {
  const headers = { "X-CSRFToken": csrfToken() };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await showingWait(fetch(url, { method, headers, body, ...options })).catch(() => {
    throw unreachable();
  });
  return read(response);
}

/** Posts a FormData, and tells `onProgress` what share of it has gone, which `fetch` cannot. */
export async function postFiles(url, form, onProgress) {
  const request = new XMLHttpRequest();
  request.open("POST", url);
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.upload.onprogress = ({ loaded, total }) => total && onProgress(loaded / total);
  await new Promise((resolve) => ((request.onloadend = resolve), request.send(form)));
  if (!request.status) throw unreachable();
  return read(new Response(request.responseText || null, { status: request.status }));
}

async function read(response) {
  if (response.status === 401) throw new ApiError(401, "You are logged out. Reload the page to log in.");
  if (response.ok) return response.status === 204 ? null : response.json();
  const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw new ApiError(response.status, answer.detail ?? Object.entries(answer).map(([field, faults]) => `${field}: ${faults}`).join(" "));
}

export const get = (url) => call("GET", url);
export const designUrl = (code) => `/designs/${encodeURIComponent(code)}/`;
export const designApi = (code) => API + designUrl(code).slice(1);
