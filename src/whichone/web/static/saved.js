// What the tab remembers across a reload. The browser drops it when the tab is closed.

const PREFIX = "whichone-1-"; // The number is the version of what is stored.

export function load(name) {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + name));
  } catch {
    return null; // Storage is switched off.
  }
}

export function save(name, value) {
  try {
    sessionStorage.removeItem(PREFIX + name);
    sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage is switched off or full. The game goes on until the next reload.
  }
}
