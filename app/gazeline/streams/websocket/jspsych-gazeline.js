// A jsPsych extension. Its one parameter is `gazeline`, from `await Gazeline.connect()`.
// A trial that names it gets, in its data:
//
//   gazeline_data     [{x, y, t, time_s, target}]: CSS pixels in the viewport, milliseconds since the trial was shown,
//                     the time in Gazeline's recording, and the first of `targets` that the gaze is on, or null
//   gazeline_targets  {selector: {x, y, width, height}}, as they lay when the trial was shown
//
// A trial's parameters: `targets`, a list of CSS selectors, and `marker`, a label to leave in Gazeline's recording.

var jsPsychExtensionGazeline = class {
  static info = {
    name: "gazeline",
    version: "1.0.0",
    data: {
      gazeline_data: { type: jsPsychModule.ParameterType.COMPLEX, array: true },
      gazeline_targets: { type: jsPsychModule.ParameterType.COMPLEX },
    },
  };

  // It takes a connection that is open already, since jsPsych 8 does not wait for its extensions to be ready.
  async initialize({ gazeline }) {
    this.gazeline = gazeline;
  }

  on_start() {
    this.data = { gazeline_data: [], gazeline_targets: {} };
    this.trial = new AbortController();
  }

  on_load({ targets = [], marker } = {}) {
    const shown = performance.now();
    if (marker !== undefined) this.gazeline.mark(marker);
    for (const selector of targets) {
      const box = document.querySelector(selector)?.getBoundingClientRect();
      if (box) this.data.gazeline_targets[selector] = { x: box.x, y: box.y, width: box.width, height: box.height };
    }
    const keep = ({ x, y, sample }) => {
      const under = document.elementsFromPoint(x, y);
      const target = targets.find((selector) => under.some((element) => element.matches(selector))) ?? null;
      const t = Math.round(performance.now() - shown);
      this.data.gazeline_data.push({ x: Math.round(x), y: Math.round(y), t, time_s: sample.time_s, target });
    };
    this.gazeline.addEventListener("gaze", keep, { signal: this.trial.signal });
  }

  on_finish({ marker } = {}) {
    this.trial.abort();
    if (marker !== undefined) this.gazeline.mark(`${marker} end`);
    return this.data;
  }
};
