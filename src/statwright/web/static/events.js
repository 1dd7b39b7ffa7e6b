// Hear of each change. A browser allows six connections to a server, so its windows share one
// stream: whichever holds it passes every event on to the others.

// The server speaks at least every three seconds.
const SILENCE_MILLISECONDS = 8000;
const RETRY_MILLISECONDS = 1000;

/** Calls `heard` with each version, and `lost` each time that the server cannot be reached. */
export function listen(heard, lost) {
  const windows = new BroadcastChannel("events");
  const rank = Math.random();
  let stream, timer;
  let following = false;

  function after(milliseconds, act) {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  }

  function drop() {
    stream?.close();
    stream = null;
    following = false;
    clearTimeout(timer);
  }

  function handOver() {
    if (stream) windows.postMessage(null);
    drop();
  }

  function connect() {
    handOver();
    // A window out of sight may be frozen at any time, so it holds nothing that others need.
    if (document.hidden) return;
    stream = new EventSource("/api/events");
    stream.onerror = fail;
    after(SILENCE_MILLISECONDS, fail);
    stream.onmessage = ({ data }) => {
      after(SILENCE_MILLISECONDS, fail);
      windows.postMessage({ rank, version: data });
      heard(data);
    };
  }

  function fail() {
    handOver();
    after(RETRY_MILLISECONDS, connect);
    lost();
  }

  windows.onmessage = ({ data }) => {
    if (data === null) return following && connect();
    // Of two that hold a stream, the lower rank keeps it.
    if (document.hidden || (stream && data.rank > rank)) return;
    drop();
    following = true;
    after(SILENCE_MILLISECONDS, connect);
    heard(data.version);
  };

  connect();
  document.addEventListener("visibilitychange", connect);
  addEventListener("pagehide", handOver);
}
