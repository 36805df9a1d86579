// The sound of the Groove screen: a loop that can be swapped as it plays, and a metronome.
export class Transport {
  context = new AudioContext({ latencyHint: "interactive" });
  #source = null;
  #origin = 0;
  #loop = null;
  #clicks = [];

  get playing() {
    return this.#source !== null;
  }

  // Seconds into the loop, as it is heard.
  get position() {
    return this.playing ? (this.heardAt(performance.now()) - this.#origin) % this.#loop.duration : -1;
  }

  // A player taps to what they hear, which is later than what the context is computing.
  heardAt(milliseconds) {
    const { contextTime, performanceTime } = this.context.getOutputTimestamp();
    return performanceTime ? contextTime + (milliseconds - performanceTime) / 1000 : this.context.currentTime;
  }

  // What rings past the end is laid over the start, so that the loop has no seam.
  async load(wav, seconds) {
    const take = await this.context.decodeAudioData(wav), { sampleRate } = take;
    const loop = new AudioBuffer({ length: Math.round(seconds * sampleRate), sampleRate }), folded = loop.getChannelData(0);
    take.getChannelData(0).forEach((sample, index) => { folded[index % folded.length] += 0.9 * sample; });
    const share = this.playing ? (this.context.currentTime - this.#origin) / this.#loop.duration % 1 : null;
    this.#loop = loop;
    if (share !== null) this.play(share * loop.duration);
  }

  play(offset = 0) {
    this.stop();
    if (!this.#loop) return;
    this.context.resume();
    this.#source = new AudioBufferSourceNode(this.context, { buffer: this.#loop, loop: true });
    this.#source.connect(this.context.destination);
    this.#source.start(0, offset);
    this.#origin = this.context.currentTime - offset;
  }

  stop() {
    for (const source of [this.#source, ...this.#clicks]) source?.stop();
    [this.#source, this.#clicks] = [null, []];
  }

  click(at, frequency, gain) {
    const tone = new OscillatorNode(this.context, { frequency }), level = new GainNode(this.context, { gain });
    level.gain.setTargetAtTime(0, at, 0.012);
    tone.connect(level).connect(this.context.destination);
    tone.start(at);
    tone.stop(at + 0.12);
    return tone;
  }

  // Clicks for these beats, of which the first of each bar is higher. Gives the time of beat 0.
  async metronome(beats, secondsPerBeat, perBar) {
    this.stop();
    await this.context.resume();
    const zero = this.context.currentTime + 0.15 - beats[0] * secondsPerBeat;
    this.#clicks = beats.map((beat) => this.click(zero + beat * secondsPerBeat, beat % perBar ? 1100 : 1650, 0.3));
    return zero;
  }
}
