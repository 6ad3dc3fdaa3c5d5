// A list or a table of links is one stop for the Tab key, and the arrow keys move within it.

/**
 * The link that `key` leads to. In a table, up and down keep to the column.
 * @param {HTMLAnchorElement[]} links
 * @param {HTMLAnchorElement} here
 * @param {string} key
 */
function neighbour(links, here, key) {
  const column = links.filter((link) => link.closest("td")?.cellIndex === here.closest("td")?.cellIndex);
  /** @type {(among: HTMLAnchorElement[], step: number) => HTMLAnchorElement} */
  const next = (among, step) => among[among.indexOf(here) + step] ?? here;
  const vertical = { ArrowUp: next(column, -1), ArrowDown: next(column, 1) };
  return { ...vertical, ArrowLeft: next(links, -1), ArrowRight: next(links, 1), Home: links[0], End: links.at(-1) }[key];
}

/**
 * Call it again when the links in `group` are replaced.
 * @param {HTMLElement} group
 * @param {HTMLAnchorElement} [stop] Where Tab arrives at first.
 */
export function arrowKeys(group, stop) {
  const links = [...group.querySelectorAll("a")];
  /** @param {HTMLAnchorElement} chosen */
  const stopAt = (chosen) => links.forEach((link) => (link.tabIndex = link === chosen ? 0 : -1));
  stopAt(stop ?? links[0]);
  for (const link of links) {
    link.onfocus = () => stopAt(link);
    link.onkeydown = (event) => {
      // Alt and an arrow is the browser's Back.
      const target = event.altKey || event.metaKey ? undefined : neighbour(links, link, event.key);
      if (target) event.preventDefault();
      target?.focus();
    };
  }
}
