// Gaze for a web page. Load it from Gazeline's own address, and it connects there:
//
//   <script src="http://127.0.0.1:8765/gazeline.js"></script>
//   const gazeline = await Gazeline.connect();
//   gazeline.addEventListener("gaze", ({ x, y }) => console.log(document.elementFromPoint(x, y)));
//   gazeline.mark("picture shown");

var Gazeline = (() => {
  const RETRY_MS = 1000;
  const servedFrom = document.currentScript?.src;

  // Browsers do not say where the page lies in its window, but every mouse event shows it.
  let lastPointer = null;
  addEventListener("resize", () => (lastPointer = null));
  for (const type of ["pointermove", "pointerdown"]) {
    addEventListener(type, (event) => {
      if (!event.isTrusted) return;
      const inWindow = [event.screenX - screenX, event.screenY - screenY];
      lastPointer = { inWindow, inPage: [event.clientX, event.clientY] };
    }, { capture: true, passive: true });
  }

  // The viewport's top left, in the units of `screenX`, of which one CSS pixel takes `zoom`.
  function viewportCorner(zoom) {
    if (window.mozInnerScreenX !== undefined) return [mozInnerScreenX, mozInnerScreenY];
    if (lastPointer) {
      const { inWindow, inPage } = lastPointer;
      return [screenX + inWindow[0] - inPage[0] * zoom, screenY + inWindow[1] - inPage[1] * zoom];
    }
    const border = Math.max(outerWidth - innerWidth * zoom, 0) / 2;
    return [screenX + border, screenY + Math.max(outerHeight - innerHeight * zoom - border, 0)];
  }

  // The top left of the monitor that the window is on. A work area that starts near zero is the main monitor's.
  function screenCorner() {
    const edge = (start, slack) => (start >= 0 && start <= slack ? 0 : start || 0);
    return [
      screen.left ?? edge(screen.availLeft, screen.width - screen.availWidth),
      screen.top ?? edge(screen.availTop, screen.height - screen.availHeight),
    ];
  }

  // Events: "open", "close", "sample" (every row, as `sample`), and "gaze" (the user's row, when it has a point that
  // can be believed: `sample`, `x` and `y` as a mouse event's clientX and clientY, and `pageX` and `pageY`).
  return class Gazeline extends EventTarget {
    #socket;
    #retry;
    #lastFrame = null;

    // `address` is like "127.0.0.1:8765". It connects, and connects again whenever Gazeline comes back.
    constructor(address = new URL(servedFrom).host) {
      super();
      this.#connect(`ws://${address}`);
    }

    // A Gazeline that is connected, or an error: for an experiment, which nobody should sit through for nothing.
    static connect(address) {
      const gazeline = new Gazeline(address);
      return new Promise((resolve, reject) => {
        const fail = () => {
          gazeline.close();
          reject(new Error(`Gazeline did not let this page in. Start it with --allow-origin ${location.origin}`));
        };
        gazeline.addEventListener("close", fail);
        gazeline.addEventListener("open", () => {
          gazeline.removeEventListener("close", fail);
          resolve(gazeline);
        });
      });
    }

    get connected() {
      return this.#socket.readyState === WebSocket.OPEN;
    }

    // Leaves a marker in the recording. False if there is no connection: a marker sent later would have a wrong time.
    mark(label) {
      if (this.connected) this.#socket.send(JSON.stringify({ marker: String(label) }));
      return this.connected;
    }

    close() {
      clearTimeout(this.#retry);
      this.#socket.onclose = null;
      this.#socket.close();
    }

    // A sample's screen point in CSS pixels, or null. The window must be on the monitor that was calibrated.
    static toPage(sample) {
      if (sample.screen_x_px === null) return null;
      const pixelsPerUnit = sample.screen_width_px / screen.width;
      const zoom = devicePixelRatio / pixelsPerUnit;
      const [viewport, monitor] = [viewportCorner(zoom), screenCorner()];
      const [x, y] = [sample.screen_x_px, sample.screen_y_px].map(
        (px, axis) => (px / pixelsPerUnit + monitor[axis] - viewport[axis]) / zoom,
      );
      return { x, y, pageX: x + scrollX, pageY: y + scrollY };
    }

    #connect(url) {
      this.#socket = new WebSocket(url);
      this.#socket.onopen = () => this.#emit("open");
      this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
      this.#socket.onclose = () => {
        this.#lastFrame = null;
        this.#retry = setTimeout(() => this.#connect(url), RETRY_MS);
        this.#emit("close");
      };
    }

    #receive(sample) {
      const isUser = sample.frame !== this.#lastFrame; // A frame's first row is the user's.
      this.#lastFrame = sample.frame;
      this.#emit("sample", { sample });
      const point = isUser && sample.status === "ok" && Gazeline.toPage(sample);
      if (point) this.#emit("gaze", { sample, ...point });
    }

    #emit(type, properties) {
      this.dispatchEvent(Object.assign(new Event(type), properties));
    }
  };
})();
