/**
 * The source of the format tests, written like the helpers in checks.ts. No pattern here repeats a group without bound:
 * that is what takes a backtracking engine more than linear time, or overflows its stack on a long string.
 */

const TEXT = "(text«: string»)«: boolean»";

export const FORMAT_HELPERS = {
  isIsoDate: String.raw`function isIsoDate${TEXT} {
    if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
    // Date rolls a day past the end of a month over into the next.
    return new Date(text).getUTCDate() === Number(text.slice(8));
  }`,

  isLocalOrZonedTime: String.raw`function isLocalOrZonedTime${TEXT} {
    const match = /^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?$/i.exec(text);
    if (!match) return false;
    const [, hour, minute, second, sign, zoneHour = 0, zoneMinute = 0] = match;
    const offset = (sign === "-" ? -1 : 1) * (Number(zoneHour) * 60 + Number(zoneMinute));
    // A leap second falls in the last minute of the day in UTC.
    return second !== "60" || (Number(hour) * 60 + Number(minute) - offset + 1) % 1440 === 0;
  }`,

  isIsoTime: String.raw`function isIsoTime${TEXT} {
    return isLocalOrZonedTime(text) && /[z+-]/i.test(text);
  }`,

  isLocalOrZonedDateTime: String.raw`function isLocalOrZonedDateTime${TEXT} {
    return isIsoDate(text.slice(0, 10)) && /[t\s]/i.test(text.charAt(10)) && isLocalOrZonedTime(text.slice(11));
  }`,

  isIsoDateTime: String.raw`function isIsoDateTime${TEXT} {
    return isIsoDate(text.slice(0, 10)) && /[t\s]/i.test(text.charAt(10)) && isIsoTime(text.slice(11));
  }`,

  isIsoDuration: String.raw`function isIsoDuration${TEXT} {
    return /^P(?:\d+W|(?=[\dT])(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)$/.test(text);
  }`,

  isDottedName: String.raw`function isDottedName${TEXT} {
    return /^[a-z\d.-]+$/i.test(text) && !/^[.-]|[.-]$|\.[.-]|-\./.test(text);
  }`,

  isHostName: String.raw`function isHostName${TEXT} {
    const name = text.endsWith(".") ? text.slice(0, -1) : text;
    return name.length <= 253 && isDottedName(name) && !/[^.]{64}/.test(name);
  }`,

  isEmailAddress: String.raw`function isEmailAddress${TEXT} {
    const domain = text.slice(text.indexOf("@") + 1);
    return /^[\w.!#$%&'*+/=?^\x60{|}~-]+@/.test(text) && !/^\.|\.[.@]/.test(text) && domain.includes(".") && isDottedName(domain);
  }`,

  isIpv4Address: String.raw`function isIpv4Address${TEXT} {
    const parts = text.split(".", 5);
    return parts.length === 4 && parts.every((part) => /^(?:0|[1-9]\d{0,2})$/.test(part) && Number(part) < 256);
  }`,

  isIpv6Address: String.raw`function isIpv6Address${TEXT} {
    if (text.length > 45) return false;
    const halves = text.replace(/[^:]+$/, (tail) => (isIpv4Address(tail) ? "0:0" : tail)).split("::");
    const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":")));
    const fits = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
    return fits && groups.every((group) => /^[\da-f]{1,4}$/i.test(group));
  }`,

  isUriReference: String.raw`function isUriReference${TEXT} {
    // Brackets belong around an IP address only.
    const rest = text.replace(/^([^/?#]*\/\/?(?:[^/?#@]*@)?)\[[\w.~!$&'()*+,;=:-]+\]/, "$1");
    return !/[^\w.~!$&'"()*+,;=:@/?#%-]|%(?![\da-f]{2})/i.test(rest) && rest.indexOf("#") === rest.lastIndexOf("#");
  }`,

  isAbsoluteUri: String.raw`function isAbsoluteUri${TEXT} {
    return /^[a-z][a-z\d+.-]*:[^?#]/i.test(text) && !text.includes('"') && isUriReference(text);
  }`,

  isWebUrl: String.raw`function isWebUrl${TEXT} {
    return /^(?:https?|ftp):\/\/\S+$/i.test(text);
  }`,

  isUuidText: String.raw`function isUuidText${TEXT} {
    return /^(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
  }`,

  isRegExpSource: String.raw`function isRegExpSource${TEXT} {
    try {
      return Boolean(new RegExp(text));
    } catch {
      return false;
    }
  }`,

  isJsonPointer: String.raw`function isJsonPointer${TEXT} {
    return !/^[^/]|~(?![01])/.test(text);
  }`,

  isRelativeJsonPointer: String.raw`function isRelativeJsonPointer${TEXT} {
    const rest = text.replace(/^(?:0|[1-9]\d*)/, "");
    return rest !== text && (rest === "#" || isJsonPointer(rest));
  }`,

  isBase64Text: String.raw`function isBase64Text${TEXT} {
    return text.split(/[\r\n]/).some((line) => line.length % 4 === 0 && /^[a-z\d+/]*={0,2}$/i.test(line));
  }`,
};
