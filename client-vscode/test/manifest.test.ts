import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import manifest from "../package.json";

const declared = manifest.contributes.commands.map((each) => each.command);

void test("menus and rows name only commands that the palette has", () => {
  const rows = readdirSync("src/sidebar").flatMap(
    (name) => readFileSync(`src/sidebar/${name}`, "utf8").match(/(?<=")saarthi\.[a-z]+[A-Z]\w+/g) ?? [],
  );
  const menus = Object.values(manifest.contributes.menus).flatMap((items) => items.map((item) => item.command));
  assert.ok(rows.length > 0);
  assert.deepEqual(
    [...rows, ...menus].filter((command) => !declared.includes(command)),
    [],
  );
});
