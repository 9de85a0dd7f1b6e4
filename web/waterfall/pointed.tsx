/** What lies under the pointer. */
import { formatTime } from "../../src/model/time.js";
import { measureText, readableTime } from "../format.js";
import { type Cable, degreesText, placeAt } from "../map/cable.js";
import { roundedFor } from "../state/range.js";
import { cellAt, converted, type Grid } from "./grid.js";

interface PointedProps {
  grid: Grid;
  time: number;
  distance: number;
  cables: Cable[];
  conditions: string[];
}

export function Pointed({ grid, time, distance, cables, conditions }: PointedProps) {
  const cell = cellAt(grid, time, distance);
  const along = roundedFor(grid.dim_end - grid.dim_start, cell?.distance ?? distance);
  const isPending = grid.pending.some(([start, end]) => start <= time && time < end);
  const value = cell && !Number.isNaN(cell.value) && measureText(cell.value, grid.units);
  const place = placeAt(cables, grid.dim, converted(along, grid.dim_units, "m"));
  return (
    <>
      <strong>{value || (isPending ? "Not yet summarised" : "No sample")}</strong>{" "}
      <span>{readableTime(cell ? formatTime(cell.time) : Math.round(time))}</span>{" "}
      <span>
        {grid.dim} {measureText(along, grid.dim_units, 8)}
      </span>{" "}
      {place && <span>{degreesText(place.latitude, place.longitude)}</span>}{" "}
      {place && <span>{place.labels.join(", ")}</span>}{" "}
      {conditions.length > 0 && <span>{[...new Set(conditions)].join(", ")}</span>}
    </>
  );
}
