import { get } from "./api.js";

/** The results of every page of a list. */
export async function allOf(url) {
  const all = [];
  for (let query = "?limit=1000"; query; ) {
    const { results, next } = await get(url + query);
    all.push(...results);
    query = next && new URL(next).search;
  }
  return all;
}
