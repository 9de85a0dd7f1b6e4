/** A small map of the cables, on which a point and a radius choose channels. It uses no tiles. */
import { useMemo, useState } from "preact/hooks";
import { unitConverter } from "../../src/units/convert.js";
import { applyTyped } from "../filters/field.js";
import { grouped, measureText } from "../format.js";
import { Readout } from "../panels/readout.js";
import { TextForm } from "../panels/text-form.js";
import { replaced } from "../state/selectors.js";
import { splitNumber } from "../state/typed-text.js";
import { useSize } from "../state/use-size.js";
import type { Scope } from "../state/view.js";
import { type Cable, degreesText } from "./cable.js";
import {
  type LonLat,
  metresBetween,
  type Pass,
  type Pixel,
  passesNear,
  projected,
} from "./projected.js";
import { useCables } from "./use-cables.js";

const NEAR = "geometry.near=";
const REACH = 7;
const MOST_PASSES = 4;

interface Circle {
  centre: LonLat;
  /** As it is typed: `500m`. */
  radius: string;
}

function circleOf(selector: string | undefined): Circle | undefined {
  const [latitude, longitude, radius] = selector?.slice(NEAR.length).split("/") ?? [];
  const centre: LonLat = [Number(longitude), Number(latitude)];
  return radius && centre.every(Number.isFinite) ? { centre, radius } : undefined;
}

const selectorOf = ({ centre: [longitude, latitude], radius }: Circle): string =>
  `${NEAR}${+latitude.toFixed(6)}/${+longitude.toFixed(6)}/${radius}`;

/** 0 if it is no length, which the server then refuses. */
function metresIn(radius: string): number {
  const { number, units = "" } = splitNumber(radius) ?? {};
  return Math.max(unitConverter(units || "m", "m")?.(Number(number)) || 0, 0);
}

function lengthText(metres: number, digits: number): string {
  const rounded = Number(metres.toPrecision(digits));
  return rounded < 1000 ? `${rounded}m` : `${rounded / 1000}km`;
}

function PassText({ pass: { cable, along, labels } }: { pass: Pass }) {
  const place =
    cable.along === "distance"
      ? `${grouped(Math.round(along))} m`
      : `${cable.along} ${measureText(Math.round(along), null, 9)}`;
  return (
    <span>
      {cable.name} <strong>{place}</strong> {labels.join(", ")}{" "}
    </span>
  );
}

function Drawing({ scope, cables, own }: { scope: Scope; cables: Cable[]; own?: string }) {
  const { ref, width, height } = useSize();
  const [zoom, setZoom] = useState<{ zoom: number; focus?: LonLat }>({ zoom: 1 });
  const [pointer, setPointer] = useState<Pixel>();
  // A draft is dropped once the selector has changed, whatever changed it.
  const [draft, setDraft] = useState<Circle & { own?: string; isDragged?: boolean }>();
  const circle = draft && draft.own === own ? draft : circleOf(own);
  const map = useMemo(
    () => projected(cables, { width, height, focus: undefined, ...zoom }),
    [cables, width, height, zoom],
  );
  const paths = useMemo(
    () => map.lines.map((line) => `M${line.map((at) => at.map((n) => n.toFixed(1))).join("L")}`),
    [map],
  );
  const passesAt = (at: Pixel): Pass[] => passesNear(cables, map.lines, at, REACH);
  const pixelOf = ({ clientX, clientY }: PointerEvent): Pixel => {
    const { left, top } = ref.current!.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const handlers = {
    onPointerDown(event: PointerEvent): void {
      if (event.button !== 0) return;
      ref.current!.setPointerCapture(event.pointerId);
      const at = pixelOf(event);
      const [pass] = passesAt(at);
      const centre: LonLat = pass ? [pass.longitude, pass.latitude] : map.placeOf(at);
      setPointer(at);
      setDraft({ centre, radius: circle?.radius ?? lengthText(20 * map.metresPerPixel, 1), own });
    },
    onPointerMove(event: PointerEvent): void {
      const at = pixelOf(event);
      setPointer(at);
      if (!draft || event.buttons !== 1) return;
      const metres = metresBetween(draft.centre, map.placeOf(at));
      if (!draft.isDragged && metres < 1.5 * REACH * map.metresPerPixel) return;
      setDraft({ ...draft, radius: lengthText(metres, 2), isDragged: true });
    },
    onPointerUp(): void {
      if (!draft?.isDragged) return;
      scope.change({ selectors: replaced(scope.view.selectors, own, [selectorOf(draft)]) });
      setDraft(undefined);
    },
    onPointerLeave: () => setPointer(undefined),
  };
  const apply = async ([text = ""]: string[]): Promise<void> => {
    const typed = splitNumber(text);
    const radius = typed ? typed.number + (typed.units || "m") : text;
    await applyTyped(scope, own, [selectorOf({ ...circle!, radius })]);
    setDraft(undefined);
  };
  const zoomButton = (title: string, sign: string, factor: number) => (
    <button
      type="button"
      aria-label={title}
      disabled={zoom.zoom * factor < 1 || zoom.zoom * factor > 1000}
      onClick={() => setZoom({ zoom: zoom.zoom * factor, focus: circle?.centre })}
    >
      {sign}
    </button>
  );

  const passes = pointer ? passesAt(pointer).slice(0, MOST_PASSES) : [];
  const dot = (place: LonLat, r: number, name: string) => {
    const [cx, cy] = map.pixelOf(place);
    return <circle class={name} cx={cx} cy={cy} r={r} />;
  };
  const bar = lengthText((width / 4) * map.metresPerPixel, 1);
  return (
    <section class="map" aria-label="Map">
      <div class="heading">
        <h3>Cable</h3>
        <span class="joined">
          {zoomButton("Widen the map", "−", 0.5)}
          {zoomButton("Enlarge the map", "+", 2)}
        </span>
      </div>
      <div class="sheet" ref={ref} {...handlers}>
        <svg role="img" aria-label="The cables, with north up">
          {circle && dot(circle.centre, metresIn(circle.radius) / map.metresPerPixel, "near")}
          {paths.map((path, i) => (
            <path key={i} class="cable" d={path} />
          ))}
          {circle && dot(circle.centre, 2.5, "centre")}
          {passes[0] && dot([passes[0].longitude, passes[0].latitude], 4, "pointed")}
          <path class="scale" d={`M8 ${height - 11}v4h${metresIn(bar) / map.metresPerPixel}v-4`} />
          <text x={12} y={height - 11}>
            {bar.replace(/k?m/, " $&")}
          </text>
          <text x={width - 24} y={14}>
            N ↑
          </text>
        </svg>
      </div>
      {circle ? (
        <TextForm key={circle.radius} onText={apply}>
          <span class="muted">Within</span>
          <input aria-label="Radius" defaultValue={circle.radius} />
          <button type="submit">Select</button>
        </TextForm>
      ) : (
        <p class="muted">Click a place, or drag a circle.</p>
      )}
      {pointer && (
        <Readout at={{ x: pointer[0], y: pointer[1] }} plot={ref.current!} staysRight>
          {passes.map((pass, i) => (
            <PassText key={i} pass={pass} />
          ))}
          <span>{degreesText(...(map.placeOf(pointer).reverse() as LonLat))}</span>
        </Readout>
      )}
    </section>
  );
}

export function CableMap({ scope }: { scope: Scope }) {
  const { selectors } = scope.view;
  const own = selectors.find((selector) => selector.startsWith(NEAR));
  // Without the circle's own selector, so that the cables outside it can be chosen next.
  const cables = useCables(scope, replaced(selectors, own, []));
  return cables?.length ? <Drawing scope={scope} cables={cables} own={own} /> : null;
}
