/**
 * The version of each built-in format's scanner, by `source_format`. Raise it when a change gives
 * other records for the same file: `update` then scans that format's sources again. Rows that were
 * written before versions were stored count as version 0.
 */
export const SCANNER_VERSIONS: Readonly<Record<string, number>> = {
  AI4EPS: 1,
  APSensing: 1,
  APSensing_DTS_TRA: 1,
  APSensing_DTS_XML: 1,
  DASDAE: 1,
  DASHDF5: 1,
  DASPy: 1,
  DASVader: 1,
  febus: 1,
  febus_bsl_h5: 1,
  febus_g1_csv: 1,
  febus_mtx_h5: 1,
  FEBUS_T1: 1,
  GDR_DAS: 1,
  H5Simple: 1,
  HDAS: 1,
  HDF5: 1,
  MAT: 1,
  MSEED: 1,
  NETCDF_CF: 1,
  NeubrexDAS: 1,
  NeubrexRFS: 1,
  NPY: 1,
  ODH4: 1,
  OptoDAS: 1,
  PICKLE: 1,
  PRODML: 1,
  Raw: 1,
  segy: 1,
  Sensornet_DDF: 1,
  Sensortran: 1,
  sentek: 1,
  Silixa_Carina: 1,
  Silixa_DTS_XML: 1,
  Silixa_H5: 1,
  Sintela_Binary: 1,
  Sintela_Protobuf: 1,
  SR4731: 1,
  TDMS: 1,
  TERRA15: 1,
  Uptech_H5: 1,
  XMLBinary: 1,
};

/**
 * Sources that failed, or were of no known format, have this version. It rises with every new or
 * better scanner, so that they are tried again. A line above is therefore never removed.
 */
export const ALL_SCANNERS_VERSION = Object.values(SCANNER_VERSIONS).reduce((sum, n) => sum + n);

/** Those that were built in before versions were stored. Any other in such a row came from a user's scanner. */
export const UNVERSIONED_FORMATS = `
  APSensing APSensing_DTS_TRA APSensing_DTS_XML DASDAE DASHDF5 DASPy DASVader febus febus_bsl_h5
  febus_g1_csv febus_mtx_h5 FEBUS_T1 GDR_DAS H5Simple MSEED NETCDF_CF NeubrexDAS NeubrexRFS
  OptoDAS PICKLE PRODML segy Sensornet_DDF Sensortran sentek Silixa_DTS_XML Silixa_H5
  Sintela_Binary Sintela_Protobuf SR4731 TDMS TERRA15 Uptech_H5 XMLBinary`
  .trim()
  .split(/\s+/);
