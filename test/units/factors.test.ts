import { expect, test } from "vitest";
import { attrsOf } from "../../src/formats/common/attrs.js";
import { factorTo } from "../../src/plans/in-units.js";

const counts = { data_units: "count", elongation_factor: 20, elongation_factor_units: "nm/s" };
const given = { kind: "quantity", value: 3, units: "μϵ/s" };

test.each([
  ["nϵ/s", { data_units: "strain/s" }, 1e9],
  ["mm/s", { data_units: "m/s" }, 1000],
  ["nϵ/s", { data_units: "1/s", data_type: "strain_rate" }, 1e9],
  ["nϵ/s", { ...counts, gauge_length: 10 }, 2],
  ["μϵ/s", { ...counts, gauge_length: 400n, gauge_length_units: "cm" }, 0.005],
  ["nϵ/s", { ...counts, gauge_length: 10, strain_factor: given }, 3000],
  ["nϵ/s", { data_units: "nϵ/s", strain_factor: given }, 1],
])("to %s, %o are multiplied by %d", (units, attrs, factor) => {
  expect(factorTo(units, attrsOf(attrs))).toBeCloseTo(factor, 9);
});

test.each([
  ["nϵ/s", { data_units: "count" }, /no rule is established.*"strain_factor": "0.7 nϵ\/s"/],
  ["nϵ/s", { data_units: "1/s" }, /no rule is established/],
  ["nϵ/s", {}, /have no data_units/],
  ["nϵ/s", counts, /needs a gauge_length/],
  ["nϵ/s", { strain_factor: 3 }, /strain_factor has no units/],
  ["nϵ/s", { data_units: "nϵ" }, /measure strain\. Only a factor/],
  ["nϵ", { ...counts, gauge_length: 10 }, /measure strain_rate\. Only a factor/],
  ["nϵ/s", { data_units: "m/s", data_type: "velocity" }, /which no factor turns into that/],
  ["°C", { data_units: "°F" }, /which no factor turns into that/],
])("to %s, %o are refused", (units, attrs, reason) => {
  expect(factorTo(units, attrsOf(attrs))).toMatch(reason);
});
