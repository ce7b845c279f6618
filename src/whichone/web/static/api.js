// The page's only way to the server: the same JSON API that any other caller uses.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new ApiError("The server does not answer. Is “whichone serve” still running?", 0);
  }
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(problem.detail ?? `The server failed (${response.status}).`, response.status);
}

export const get = (path) => call(path);

export const post = (path, body = {}) =>
  call(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const upload = (file) =>
  call(`photos?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file });

/** Make a move in the game at `path`. If the server is ahead of the page, catch up with it. */
export async function move(path, action, body) {
  try {
    return await post(`${path}/${action}`, body);
  } catch (error) {
    if (error.status === 409) return get(path);
    throw error;
  }
}
