// A filter of scans, as the pages keep it in their URLs.
const NOT_FILTERS = ["order", "size", "after", "scan"];
const ABOUT_LABELS = ["label", "person", "since", "until"];

export const filterOf = (query) => new URLSearchParams([...query].filter(([name, value]) => value && !NOT_FILTERS.includes(name)));

/** Whether scans leave this queue by being labelled. Others go by id. */
export const drains = (filter) => filter.has("pile") || (filter.has("state") ? ["open", "automatic"].includes(filter.get("state")) : !ABOUT_LABELS.some((name) => filter.has(name)));

/** A grid takes the open scans of a filter, unless that is of automatic labels or a pile. */
export function fitsGrids(filter) {
  if (filter.has("pile")) return !["conflict", "excluded"].includes(filter.get("state"));
  return filter.get("state") === "automatic" || (["open", "included", null].includes(filter.get("state")) && !ABOUT_LABELS.some((name) => filter.has(name)));
}
