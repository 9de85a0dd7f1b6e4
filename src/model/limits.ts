/** Limits on input, far above what real files hold. Lengths are in UTF-16 code units. */
export const MAX_NAME_LENGTH = 512;
export const MAX_PATH_LENGTH = 4096;
export const MAX_TEXT_LENGTH = 1 << 20;
export const MAX_DIMS = 64;
/** Each attr name and kind is one column, and each coord up to nine. */
export const MAX_BATCH_COLUMNS = 50_000;

/** A part ends at the first of these limits that it reaches, which bounds a writer's memory. */
export const PART_ROWS = 131_072;
export const PART_CELLS = 8_000_000;
export const PART_TEXT_LENGTH = 48_000_000;

export const ROW_GROUP_ROWS = 16_384;
/** Attr and coord columns past this many share the overflow column. */
export const MAX_OWN_COLUMNS = 300;
