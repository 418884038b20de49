// Numbers as people read them.

/** 1:02, or with hours, 1:01:02 */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

export const counted = (number, thing, things = `${thing}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? thing : things}`;

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** 1:02.48 */
export function exactClock(seconds) {
  const hundredths = Math.round(100 * seconds);
  return `${clock(hundredths / 100)}.${String(hundredths % 100).padStart(2, "0")}`;
}

/** The seconds in "83.5", "1:23,5" or "0:01:23.5", or null. */
export function secondsIn(text) {
  if (!/^(\d+:){0,2}\d+([.,]\d*)?$/.test(text.trim())) return null;
  return text.replace(",", ".").split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}

export const screenTime = (person) => joined(person.seconds >= 1 && clock(person.seconds), counted(person.shots, "shot"));
