// Reading a scene. scene.py says what its parts mean, and page.py how they are packed.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

async function unpack(base64) {
  const text = atob(base64);
  const zipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new Uint8Array(buffer).indexOf(0);
  const arraysAt = length + 8 - (length % 8);

  function revive(value) {
    if (value === null || typeof value !== "object" || typeof value[0] === "string") return value;
    if (value.type) return new ARRAYS[value.type](buffer, arraysAt + value.offset, value.length);
    for (const key of Object.keys(value)) value[key] = revive(value[key]);
    return value;
  }
  return revive(JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 0, length))));
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const blend = (from, to, share) => from + (to - from) * share;

/** The first position from `low` whose value is above `limit`, in values that rise. */
function firstAbove(values, limit, low = 0, high = values.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The value at a position that may lie between two entries. */
function valueAt(values, position) {
  const before = Math.floor(position);
  return blend(values[before], values[Math.ceil(position)], position - before);
}

/** Each actor's row at a moment, with its progress from 0 to 1. */
function* current({ rows, first }, { cursor, time }) {
  for (let actor = 0; actor < first.length - 1; actor++) {
    const row = firstAbove(rows.at, cursor, first[actor], first[actor + 1]) - 1;
    if (row < first[actor]) continue;
    const span = rows.start ? rows.end[row] - rows.start[row] : 0;
    yield [row, span > 0 ? clamp((time - rows.start[row]) / span, 0, 1) : 1];
  }
}

/** One column's value, in a track that has a single actor. */
function currentValue(track, column, moment) {
  if (track) for (const [row] of current(track, moment)) return track.rows[column]?.[row];
}

function* currentMarks({ track, colours, shapes }, moment) {
  const { rows } = track;
  for (const [row, progress] of current(track, moment)) {
    const moving = (from, to = from) => blend(from[row], to[row], progress);
    yield {
      x: moving(rows.x, rows.to_x),
      y: moving(rows.y, rows.to_y),
      area: moving(rows.area, rows.to_area),
      angle: rows.angle?.[row] ?? 0,
      colour: colours[rows.colour?.[row] ?? 0],
      shape: shapes[rows.shape?.[row] ?? 0],
    };
  }
}

function* currentLines(layer, moment) {
  const { rows } = layer.track;
  for (const [row, progress] of current(layer.track, moment)) {
    const last = blend(rows.drawn?.[row] ?? 1, rows.count[row], progress) - 1;
    const point = (place) => [
      rows.x_low[row] + rows.x_step[row] * valueAt(layer.x, rows.offset[row] + place),
      rows.y_low[row] + rows.y_step[row] * valueAt(layer.y, rows.offset[row] + place),
    ];
    yield [...Array.from({ length: Math.ceil(last) }, (_, place) => point(place)), point(last)];
  }
}

function tracePoints({ at, x, y }, cursor) {
  return Array.from({ length: firstAbove(at, cursor) }, (_, i) => [x[i], y[i]]);
}
