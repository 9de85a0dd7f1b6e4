/** The only routes that read samples. */
import type { FastifyReply } from "fastify";
import { waterfallPng } from "../../api/pictures.js";
import { waterfall } from "../../api/questions/pictures.js";
import type { Waterfall } from "../../api/types.js";
import { invalidInput } from "../../errors.js";
import { formatTime } from "../../model/time.js";
import { hangUpSignal } from "../abort.js";
import { Refusal } from "../refusals.js";
import type { Service } from "../service.js";
import { givenIn, type Params, SELECTING, schemasOf, text } from "./parameters.js";
import { pinQuestion } from "./question.js";
import { objectResponses, WATERFALL_FIELDS } from "./responses.js";
import { windowAsked } from "./timeline.js";
import type { WaterfallView } from "./views.js";

interface PictureParams extends Omit<Params, "format"> {
  format?: "json" | "png";
  distance?: number;
  distance_min?: number;
  distance_max?: number;
}

const place = (description: string) => ({ type: "number", description });
const { height, ...OF_BOTH } = schemasOf(waterfall.options);

const WINDOW = {
  ...SELECTING,
  ...OF_BOTH,
  start: text("The time at which the window starts; by default the line's first sample."),
  end: text("The time at which it ends; by default the end of the line."),
};

const response = objectResponses(WATERFALL_FIELDS);

export const PICTURE_ROUTES = [
  {
    name: "waterfall",
    summary: "One line's window as an even grid of time by distance. It needs `serve --samples`.",
    takes: {
      ...WINDOW,
      height: height!,
      distance_min: place("The least distance, or channel if the line has no distances."),
      distance_max: place("The greatest."),
      format: {
        ...text("`png` gives a picture with axes and a colour bar."),
        enum: ["json", "png"],
      },
    },
    response,
  },
  {
    name: "trace",
    summary: "The same of one channel, as a grid of one row",
    takes: { ...WINDOW, distance: place("The channel that is nearest to this is taken.") },
    response,
  },
];

function viewOf(
  { start, end, step, pending, values, ...rest }: Waterfall,
  version: number,
): WaterfallView {
  return {
    version,
    ...rest,
    start: formatTime(start),
    end: formatTime(end),
    step: String(step),
    pending: pending.map((span) => ({ start: formatTime(span.start), end: formatTime(span.end) })),
    values: Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("base64"),
  };
}

export async function answerPicture(
  service: Service,
  name: string,
  asked: Params,
  reply: FastifyReply,
) {
  const { painter, limits, pictures, report } = service;
  if (!painter) throw new Refusal(403, "This server reads no samples. Start it with --samples.");
  const { format, distance, distance_min, distance_max, ...params } = asked as PictureParams;
  if (name === "trace" && distance === undefined)
    throw invalidInput("Give the channel's distance.");
  if (distance_min! > distance_max!)
    throw invalidInput("distance_min must not be above distance_max.");
  const zoom = {
    time: windowAsked(params),
    channels: { start: distance ?? distance_min, end: distance ?? distance_max },
  };
  const { selection, snapshot, signal } = await pinQuestion(
    service,
    name,
    params,
    hangUpSignal(reply),
  );
  return pictures.run(signal, async (signal) => {
    const options = {
      ...givenIn(params, waterfall.options),
      maxBytes: limits.maxSampleBytes,
      signal,
    };
    const picture = await painter.draw(selection, options, { ...zoom, onUnread: report });
    if (format !== "png") return viewOf(picture, snapshot.version);
    return reply.type("image/png").send(Buffer.from(await waterfallPng(picture)));
  });
}
