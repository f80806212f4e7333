import assert from "node:assert/strict";
import { test } from "node:test";
import { splitAtAddresses } from "../webview/webAddresses";

const ADDRESSES = ["https://a.test/?b[]=1&c=2", "https://a.test/Moore's_law_(x)", "http://[::1]:3000/文档"];
const SURROUNDINGS = ["(@).", "[a](@)", "[@]", "'@', 'b'", String.raw`"@\nb"`, "|@|b|", "见@。好", "“@”", "@\u202eb"];

void test("an address is found whole, without the text around it", () => {
  for (const address of ADDRESSES)
    for (const around of SURROUNDINGS) {
      const [before, after] = around.split("@");
      assert.deepEqual(splitAtAddresses(around.replace("@", address)), [before, address, after]);
    }
});
