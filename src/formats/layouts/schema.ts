/** What a layout may say. spec/layout.schema.json is made from this. */
import * as v from "valibot";

const described = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.optional(v.pipe(schema, v.description(description)));

const text = v.pipe(v.string(), v.minLength(1), v.maxLength(1000));
const number = v.number();
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const texts = v.union([text, v.pipe(v.array(text), v.minLength(1))]);

const PLACES = {
  value: described(v.union([number, text]), "A constant."),
  attribute: described(text, "An HDF5 attribute, or an attr that the file's format gives."),
  of: described(
    text,
    "The group or dataset that has the attribute. By default the array, then the root.",
  ),
  dataset: described(text, "An HDF5 dataset, of which the first element counts."),
  variable: described(text, "A MATLAB variable, of which the first element counts."),
  path: described(
    text,
    "A pattern for the end of the path, in which {} is the value and * is any text in a name.",
  ),
};

const scale = described(number, "What to multiply the number by.");
const ifMissing = described(v.boolean(), "Keep what the file's format gives, if it gives this.");
const timeUnits = described(
  v.picklist(["s", "ms", "us", "ns"]),
  "Of numbers that count from 1970. By default s.",
);

const numberSource = v.union([number, v.strictObject({ ...PLACES, scale })]);

const startSource = v.union([
  text,
  v.strictObject({
    ...PLACES,
    path: described(
      text,
      "A strftime pattern for the end of the path, in which * is any text in a name.",
    ),
    format: described(text, "A strftime pattern for a text. By default ISO 8601."),
    units: timeUnits,
    zone: described(
      text,
      "Of a text that names none, as in Europe/Oslo or +01:00. By default UTC.",
    ),
    offset: described(text, "What to add, as in -10s."),
  }),
]);

const attrSource = v.union([
  text,
  number,
  v.boolean(),
  v.null(),
  v.strictObject({
    ...PLACES,
    scale,
    units: described(text, "Of the number. They become the attr NAME_units."),
    if_missing: ifMissing,
  }),
]);

const list = { dataset: v.optional(text), variable: v.optional(text) };

const rawBlock = v.strictObject({
  dtype: v.pipe(text, v.description("As NumPy spells it, with the byte order: <f4, >i2, |u1.")),
  shape: v.pipe(
    v.array(v.nullable(v.pipe(count, v.minValue(1)))),
    v.description(
      "The last dim varies fastest. One length may be null, to take it from the file's size.",
    ),
  ),
  header: described(count, "The bytes before the first row."),
  row_header: described(count, "The bytes before each row, which is one step along the first dim."),
  row_footer: described(count, "The bytes after each row."),
  footer: described(count, "The bytes after the last row."),
});

export const LAYOUT = v.strictObject({
  $schema: v.optional(text),
  name: described(
    text,
    "A layout replaces an earlier one of its name. By default the file's name.",
  ),
  description: v.optional(text),
  paths: v.pipe(
    texts,
    v.description("The files that it covers: globs for the end of the path, in any letter case."),
  ),
  formats: described(texts, "Change only files that have one of these as their source_format."),
  array: described(
    v.strictObject({
      dims: v.pipe(
        v.array(text),
        v.description("In the order in which NumPy, h5py or MATLAB shows them."),
      ),
      raw: described(rawBlock, "A block of plain numbers."),
      dataset: described(text, "The path of an HDF5 dataset."),
      variable: described(text, "The name of a MATLAB variable."),
    }),
    "Where the samples are. Without it, or with only dims, the file must be of a known format.",
  ),
  time: v.optional(
    v.strictObject({
      start: described(startSource, "The time of the first sample."),
      rate: described(numberSource, "In hertz."),
      step: described(numberSource, "In seconds."),
      values: described(v.strictObject({ ...list, units: timeUnits }), "A time for each sample."),
      if_missing: ifMissing,
    }),
  ),
  distance: v.optional(
    v.strictObject({
      start: described(numberSource, "By default the step times the first channel's number, or 0."),
      step: v.optional(numberSource),
      values: described(v.strictObject({ ...list, scale }), "A distance for each channel."),
      units: described(text, "By default m."),
      if_missing: ifMissing,
    }),
  ),
  attrs: described(v.record(text, attrSource), "Attrs to set, such as data_units. null drops one."),
});

export type LayoutDocument = v.InferOutput<typeof LAYOUT>;
export type NumberSource = v.InferOutput<typeof numberSource>;
export type StartSource = v.InferOutput<typeof startSource>;
export type AttrSource = v.InferOutput<typeof attrSource>;
export type RawBlock = v.InferOutput<typeof rawBlock>;
export type Place = { [Name in keyof typeof PLACES]?: v.InferOutput<(typeof PLACES)[Name]> };

/** A layout that has been checked. */
export type Layout = LayoutDocument & { name: string };
