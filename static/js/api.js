export const API = "/api/v1/";

export class ApiError extends Error {
  /** `status` is 0 when the server was not reached. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The answer's JSON, or null when it has none. `body` is a FormData or goes as JSON. */
export async function call(method, url, body, options = {}) {
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "" };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(url, { method, headers, body, ...options }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.status === 401) throw new ApiError(401, "You are logged out. Reload the page to log in.");
  if (response.ok) return response.status === 204 ? null : response.json();
  const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw new ApiError(response.status, answer.detail ?? Object.entries(answer).map(([field, faults]) => `${field}: ${faults}`).join(" "));
}

export const get = (url) => call("GET", url);
export const designUrl = (code) => `/designs/${encodeURIComponent(code)}/`;
export const designApi = (code) => API + designUrl(code).slice(1);
