// The one function through which pages talk to the server.

export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached. */
  constructor(status, { code, message, fields = {} }) {
    super(message);
    Object.assign(this, { status, code, fields });
  }
}

/** Send JSON, or a FormData as it is. Resolves to the answer's JSON, or throws an ApiError. */
export async function request(method, url, body, { keepalive = false } = {}) {
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "" };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response;
  try {
    response = await fetch(url, { method, headers, body, keepalive });
  } catch {
    throw new ApiError(0, { code: "offline", message: "The server cannot be reached." });
  }
  if (response.status === 204) return null;
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  // Anything but JSON is from something in between, such as a proxy's sign-in page: no proof of saving.
  const error = answer?.error ?? { code: "no_answer", message: `tagshelf did not answer (HTTP ${response.status}).` };
  if (error.code === "not_authenticated" || error.message.startsWith("CSRF")) {
    Object.assign(error, { code: "signed_out", message: "Your sign-in has expired. Sign in again." });
  }
  throw new ApiError(response.status, error);
}
