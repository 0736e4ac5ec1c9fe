import type { HelperName } from "./context.js";

/** Each format's test, what a caller is told, and the method by which Zod 3 advertises it. */
export const FORMATS: Record<string, [test: HelperName, expected: string, zod3Method?: string]> = {
  date: ["isIsoDate", "a date such as 2025-01-31", "date"],
  time: ["isIsoTime", "a time such as 09:30:00Z", "time"],
  "date-time": ["isIsoDateTime", "a date and time such as 2025-01-31T09:30:00Z", "datetime"],
  "iso-time": ["isLocalOrZonedTime", "a time such as 09:30:00"],
  "iso-date-time": ["isLocalOrZonedDateTime", "a date and time such as 2025-01-31T09:30:00"],
  duration: ["isIsoDuration", "a duration such as P1DT2H", "duration"],
  email: ["isEmailAddress", "an email address", "email"],
  hostname: ["isHostName", "a host name"],
  ipv4: ["isIpv4Address", "an IPv4 address"],
  ipv6: ["isIpv6Address", "an IPv6 address"],
  uri: ["isAbsoluteUri", "an absolute URI", "url"],
  "uri-reference": ["isUriReference", "a URI reference"],
  url: ["isWebUrl", "a URL", "url"],
  uuid: ["isUuidText", "a UUID", "uuid"],
  regex: ["isRegExpSource", "a regular expression"],
  "json-pointer": ["isJsonPointer", "a JSON pointer"],
  "relative-json-pointer": ["isRelativeJsonPointer", "a relative JSON pointer"],
  byte: ["isBase64Text", "base64"],
};

export const isCheckedFormat = (format: string): boolean => Object.hasOwn(FORMATS, format);
