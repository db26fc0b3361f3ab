import fc from "fast-check";
import { expect, test } from "vitest";
import { mayReach } from "../../src/access/addresses.ts";

const page = new URL("https://nas.example/page");

test.each([
  ...["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.31.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"],
  ...["::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "::a00:1", "64:ff9b::a00:1", "2002:a00:1::"],
])("%s is refused", (address) => {
  expect(mayReach(page, address, [])).toBe(false);
});

test.each(["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "::ffff:93.184.216.34"])("%s is public", (address) => {
  expect(mayReach(page, address, [])).toBe(true);
});

test.each([
  ["NAS.example", true],
  ["nas.example:443", true],
  ["192.168.1.7", true],
  ["192.168.0.0/16", true],
  ["nas.example:8080", false],
  ["example", false],
  ["192.168.2.0/24", false],
  ["fd00::/8", false],
])("listing %s lets 192.168.1.7 through: %s", (entry, expected) => {
  expect(mayReach(page, "192.168.1.7", [entry])).toBe(expected);
});

test("an IPv4 address gets the same answer when written as IPv6", () => {
  const same = (ip) => mayReach(page, ip, ["10.0.0.0/8"]) === mayReach(page, `::ffff:${ip}`, ["10.0.0.0/8"]);
  fc.assert(fc.property(fc.ipV4(), same), { seed: 1, numRuns: 500 });
});
