import { Hdf5File } from "../hdf5/file.js";
import type { SlabReader } from "../hdf5/library.js";
import { rootGroup } from "../hdf5/node.js";
import type { FileScanner } from "../model/scanner.js";
import { ai4eps } from "./ai4eps.js";
import { apSensing } from "./ap-sensing.js";
import type { Hdf5Format } from "./common/hdf5-patch.js";
import { dasdae } from "./dasdae.js";
import { dasHdf5 } from "./dashdf5.js";
import { dasvader } from "./dasvader.js";
import { febusA1 } from "./febus/a1.js";
import { febusG1H5 } from "./febus/g1-h5.js";
import { febusT1 } from "./febus/t1.js";
import { gdr } from "./gdr.js";
import { h5Simple } from "./h5-simple.js";
import { hdas } from "./hdas.js";
import { matlab73 } from "./matlab/scan.js";
import { netcdf } from "./netcdf/scan.js";
import { neubrexDas } from "./neubrex/das.js";
import { neubrexRfs } from "./neubrex/rfs.js";
import { odh4 } from "./odh4.js";
import { optodas } from "./optodas.js";
import { daspy } from "./prodml/daspy.js";
import { prodml } from "./prodml/scan.js";
import { silixaCarina } from "./silixa/carina.js";
import { silixaH5 } from "./silixa/h5.js";
import { terra15 } from "./terra15.js";
import { uptech } from "./uptech.js";

/** The commonest come first, and the loosest signature last. */
const HDF5_FORMATS: Hdf5Format[] = [
  prodml,
  dasdae,
  terra15,
  optodas,
  silixaH5,
  neubrexDas,
  neubrexRfs,
  apSensing,
  gdr,
  febusG1H5,
  febusT1,
  dasvader,
  dasHdf5,
  uptech,
  daspy,
  ai4eps,
  odh4,
  hdas,
  silixaCarina,
  matlab73,
  netcdf,
  febusA1,
  h5Simple,
];

/** One scanner for all the formats built on HDF5, so that a file is opened once. */
export function hdf5Scanner(library: SlabReader): FileScanner {
  return (source) => {
    const file = Hdf5File.open(source);
    if (!file) return undefined;
    const root = rootGroup(file, library);
    for (const format of HDF5_FORMATS) {
      const scanned = format(root);
      if (!scanned) continue;
      // DASCore saves an empty spool on purpose. Any other file without an array is incomplete.
      if (scanned.patches.length > 0 || format === dasdae) return scanned;
      throw new Error(`it is a ${scanned.format} file, but holds no array of samples`);
    }
    return undefined;
  };
}
