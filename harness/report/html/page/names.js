// Long function names, made short.

const LONGEST_WHOLE_NAME = 40;
// A bracket that starts a part of a name is that part, as in C#'s `<Main>b__0` or Go's `(*T).Read`.
const BRACKETS =
  /(?<=[^.:+<([\s])(?<!operator[<>]?)(?:<[^<>]*>|\[[^[\]]*\])|(?<=[^.:+\s])(?<!operator)\([^()]*\)/g;

/** Without its parameters and type arguments. @param {string} name */
export function bareName(name) {
  let bare = name;
  for (let before = "", depth = 0; bare !== before && depth < 16; depth++) {
    before = bare;
    bare = bare.replace(BRACKETS, "");
  }
  return bare;
}

/** Its last scopes. @param {string} name @param {number} parts */
export function lastParts(name, parts) {
  return name.startsWith("[")
    ? name
    : bareName(name)
        .split(/(?<=::|\.(?![.\d]|so\b|part\b|isra\b|cold\b|constprop\b))/)
        .slice(-parts)
        .join("");
}

/** A long name keeps its type and its method. @param {string} name */
export function shortName(name) {
  if (name.length <= LONGEST_WHOLE_NAME) return name;
  return lastParts(name, 2) + (name.endsWith(")") ? "(…)" : "");
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
