// No pattern here repeats a group without bound: that is what takes a backtracking engine more than linear time, or
// overflows its stack on a long string. So does `x+` once V8 stops optimising patterns, as it does in a process that
// has compiled many, and `xx*` does not.

export function isIsoDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  // Date rolls a day past the end of a month over into the next.
  return new Date(text).getUTCDate() === Number(text.slice(8));
}

export function isLocalOrZonedTime(text: string): boolean {
  const clock = /([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d\d*)?/;
  const zone = /z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?/;
  const match = new RegExp(`^${clock.source}(?:${zone.source})?$`, "i").exec(text);
  if (!match) return false;
  const [, hour, minute, second, sign, zoneHour = 0, zoneMinute = 0] = match;
  const offset = (sign === "-" ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute));
  // A leap second falls in the last minute of the day in UTC.
  return second !== "60" || (Number(hour) * 60 + Number(minute) - offset + 1) % 1440 === 0;
}

export function isIsoTime(text: string): boolean {
  return isLocalOrZonedTime(text) && /[z+-]/i.test(text);
}

export function isLocalOrZonedDateTime(text: string): boolean {
  return isIsoDate(text.slice(0, 10)) && /[t\s]/i.test(text.charAt(10)) && isLocalOrZonedTime(text.slice(11));
}

export function isIsoDateTime(text: string): boolean {
  return isIsoDate(text.slice(0, 10)) && /[t\s]/i.test(text.charAt(10)) && isIsoTime(text.slice(11));
}

export function isIsoDuration(text: string): boolean {
  // Weeks alone, or some of the other units in their order, as in P1DT2H.
  const hasUnits = /^P(\d\d*Y)?(\d\d*M)?(\d\d*D)?(T(\d\d*H)?(\d\d*M)?(\d\d*S)?)?$/.test(text) && !/[PT]$/.test(text);
  return hasUnits || /^P\d\d*W$/.test(text);
}

export function isDottedName(text: string): boolean {
  return /^[a-z\d][a-z\d.-]*$/i.test(text) && !/[.-]$|\.[.-]|-\./.test(text);
}

export function isHostName(text: string): boolean {
  const name = text.endsWith(".") ? text.slice(0, -1) : text;
  return name.length <= 253 && isDottedName(name) && !/[^.]{64}/.test(name);
}

export function isEmailAddress(text: string): boolean {
  const domain = text.slice(text.indexOf("@") + 1);
  return (
    /^(?!@)[\w.!#$%&'*+/=?^\x60{|}~-]*@/.test(text) &&
    !/^\.|\.[.@]/.test(text) &&
    domain.includes(".") &&
    isDottedName(domain)
  );
}

export function isIpv4Address(text: string): boolean {
  const parts = text.split(".", 5);
  return parts.length === 4 && parts.every((part) => /^(?:0|[1-9]\d{0,2})$/.test(part) && Number(part) < 256);
}

export function isIpv6Address(text: string): boolean {
  if (text.length > 45) return false;
  const halves = text.replace(/[^:]+$/, (tail) => (isIpv4Address(tail) ? "0:0" : tail)).split("::");
  const filled = halves.filter((half) => half !== "");
  const groups = filled.length > 0 ? filled.join(":").split(":") : [];
  const fits = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return fits && groups.every((group) => /^[\da-f]{1,4}$/i.test(group));
}

export function isUriReference(text: string): boolean {
  // Brackets belong around an IP address only.
  const rest = text.replace(/^([^/?#]*\/\/?(?:[^/?#@]*@)?)\[(?!\])[\w.~!$&'()*+,;=:-]*\]/, "$1");
  return !/[^\w.~!$&'"()*+,;=:@/?#%-]|%(?![\da-f]{2})/i.test(rest) && rest.indexOf("#") === rest.lastIndexOf("#");
}

export function isAbsoluteUri(text: string): boolean {
  return /^[a-z][a-z\d+.-]*:[^?#]/i.test(text) && !text.includes('"') && isUriReference(text);
}

export function isWebUrl(text: string): boolean {
  return /^(?:https?|ftp):\/\/\S\S*$/i.test(text);
}

export function isUuidText(text: string): boolean {
  return /^(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

export function isRegExpSource(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}

export function isJsonPointer(text: string): boolean {
  return !/^[^/]|~(?![01])/.test(text);
}

export function isRelativeJsonPointer(text: string): boolean {
  const rest = text.replace(/^(?:0|[1-9]\d*)/, "");
  return rest !== text && (rest === "#" || isJsonPointer(rest));
}

export function isBase64Text(text: string): boolean {
  return text.split(/[\r\n]/).some((line) => line.length % 4 === 0 && /^[a-z\d+/]*={0,2}$/i.test(line));
}
