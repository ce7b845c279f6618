// The page's only way to the server: the same JSON API that any other caller uses.

const PATIENCE_MS = 30_000;
// The server's own account of these is for its terminal, and would not help a player.
const PLAIN_WORDS = {
  0: "I can’t reach the server. Nothing is lost.",
  403: "This link no longer works. Ask for the new one, or scan the code again.",
  404: "The server no longer has this. It may have been restarted.",
  408: "The photo took too long to arrive. Try a smaller one.",
  429: "The server is busy. Wait a moment.",
  500: "Something went wrong on the server. Its terminal says what.",
  503: "I couldn’t load what I need for this. The server’s terminal says why.",
};

export class ApiError extends Error {
  constructor(status, detail) {
    super(PLAIN_WORDS[status] ?? detail ?? PLAIN_WORDS[500]);
    this.status = status;
    /** Whether the very same request might work next time. */
    this.passing = status in PLAIN_WORDS || status >= 500;
  }
}

async function call(path, options = {}, read = (response) => response.json()) {
  let response, problem;
  try {
    response = await fetch(`api/${path}`, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
    if (response.ok) return response.status === 204 ? null : await read(response);
    problem = await response.json().catch(() => ({}));
  } catch {
    throw new ApiError(0);
  }
  throw new ApiError(response.status, problem.detail);
}

export const get = (path, options) => call(path, options);
export const getFile = (path, options) => call(path, options, (response) => response.blob());

export const send = (method, path, body = {}) =>
  call(path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const post = (path, body) => send("POST", path, body);

/** With no time limit: the network may be slow, and a whole class may be ahead in the queue. */
export const upload = (file, signal) =>
  call(`photos?${new URLSearchParams({ name: file.name })}`, {
    method: "POST",
    body: file,
    signal,
  });

/** The reply, or null if the server has forgotten the thing. */
export const unlessGone = (request) =>
  request.catch((error) => {
    if (error.status !== 404) throw error;
    return null;
  });

/** Make a move in the game at `path`. If the server is ahead of the page, catch up with it. */
export async function move(path, action, query, body) {
  try {
    return await post(`${path}/${action}${query}`, body);
  } catch (error) {
    if (error.status === 409) return get(path + query);
    throw error;
  }
}
