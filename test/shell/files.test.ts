import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { editFileTool } from "../../src/features/shell/tools/edit-file.ts";
import { readFileTool } from "../../src/features/shell/tools/read-file.ts";
import { writeFileTool } from "../../src/features/shell/tools/write-file.ts";
import { makeRun } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { makeSandbox, stubVariable } from "./support.ts";

function open(terminal = { backend: "local" }, env = {}, parent = undefined) {
  const { sandbox, settings, home } = makeSandbox(terminal, env, parent);
  const [reader, writer, editor] = [readFileTool, writeFileTool, editFileTool].map((make) => make(sandbox, settings));
  return {
    home,
    file: (name) => join(home.files, name),
    read: (path, offset = undefined, length = undefined) => reader.run({ path, offset, length }, makeRun()),
    write: (path, content) => writer.run({ path, content }, makeRun()),
    edit: (path, old_text, new_text) => editor.run({ path, old_text, new_text }, makeRun()),
  };
}

describe.skipIf(missing("bwrap")).each(["sandbox", "local"])("bounds on %s", (backend) => {
  test("neither a path nor a link leads out of the working folder", async () => {
    const { home, file, read, write } = open({ backend });
    const outside = join(home.root, "outside");
    mkdirSync(outside);
    symlinkSync(home.env, file("to-env"));
    symlinkSync(outside, file("to-folder"));
    symlinkSync(join(outside, "new"), file("to-nothing"));
    symlinkSync("loop", file("loop"));
    mkdirSync(`${home.files}-other`);
    const paths = ["../MEMORY.md", home.env, "to-env", "to-folder/new", "to-nothing", "loop", "../files-other/a"];
    for (const path of [...paths, "missing/../../SOUL.md", "/dev/zero"]) {
      await expect(read(path), path).rejects.toThrow("terminal.mounts");
      await expect(write(path, "B"), path).rejects.toThrow("terminal.mounts");
    }
    expect(existsSync(join(outside, "new"))).toBe(false);
    expect(readFileSync(join(home.workspace, "MEMORY.md"), "utf8")).toBe("");
  });

  test("mounts and skills are read-only unless marked, and hide Limpet's home", async () => {
    const user = scratch();
    stubVariable("HOME", user);
    mkdirSync(join(user, "project"));
    writeFileSync(join(user, "note"), "a note");
    const { home, read, write } = open({ backend, mounts: ["~", "~/project:rw"] }, {}, user);
    expect(await read("~/note")).toBe("a note");
    await write("~/project/src/new", "text");
    expect(readFileSync(join(user, "project/src/new"), "utf8")).toBe("text");
    await expect(write("~/note", "")).rejects.toThrow("read-only");
    await expect(write(join(home.ownSkills, "a/SKILL.md"), "")).rejects.toThrow("read-only");
    await expect(read(home.config)).rejects.toThrow("outside the working folder");
  });
});

test("says what is wrong with a file that cannot be read", async () => {
  const { file, read } = open();
  writeFileSync(file("data"), Buffer.from([0xff, 0, 1]));
  writeFileSync(file("broken.pdf"), "%PDF-1.4 and no more");
  writeFileSync(file("huge"), "");
  truncateSync(file("huge"), 2 ** 32);
  await expect(read("none")).rejects.toThrow("none does not exist");
  await expect(read(".")).rejects.toThrow("is a folder");
  await expect(read("data")).rejects.toThrow("not UTF-8 text");
  await expect(read("broken.pdf")).rejects.toThrow("broken.pdf cannot be read: It is damaged");
  await expect(read("huge")).rejects.toThrow("larger than 50 MB");
});

test("reads a PDF as text and an image as an image", async () => {
  const { file, read } = open();
  const pdf = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 42>>stream
BT /F 12 Tf 10 50 Td (Invoice 42) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  writeFileSync(file("bill"), pdf);
  writeFileSync(file("picture"), png);
  expect(await read("bill")).toBe("[Page 1 of 1]\nInvoice 42");
  const startsWorker = vi.fn();
  process.once("worker", startsWorker);
  expect(await read("bill", 22)).toBe("42");
  expect(startsWorker).not.toHaveBeenCalled();
  writeFileSync(file("bill"), pdf.replace("Invoice 42", "Invoice 43"));
  expect(await read("bill", 22)).toBe("43");
  expect(startsWorker).toHaveBeenCalled();
  expect((await read("picture")).images).toEqual([{ data: png, mime: "image/png" }]);
});

test("the pages of a long file add up to it, with no character cut", async () => {
  const { read, write } = open();
  const content = `a${"🐚".repeat(9000)}\n${"a line\n".repeat(3000)}`;
  await write("long", content);
  const pages = [];
  for (let offset = 0; !Number.isNaN(offset); ) {
    const [page, next] = (await read("long", offset, 12_000)).split(/\n\[\d+ characters in all.* (\d+)\.\]$/);
    pages.push(page);
    offset = Number(next);
  }
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.every((page) => page.isWellFormed())).toBe(true);
  expect(pages.join("")).toBe(content);
});

test("an edit keeps the file's mode, byte-order mark and line endings", async () => {
  const { file, read, edit } = open();
  writeFileSync(file("run.sh"), "\ufeffone\r\ntwo\r\ntwo\r\n", { mode: 0o750 });
  expect(await read("run.sh")).toBe("one\ntwo\ntwo\n");
  await expect(edit("run.sh", "two", "2")).rejects.toThrow("more than once");
  await expect(edit("run.sh", "three", "3")).rejects.toThrow("not in the file");
  await edit("run.sh", "one\ntwo", "$& 1\n2");
  expect(readFileSync(file("run.sh"), "utf8")).toBe("\ufeff$& 1\r\n2\r\ntwo\r\n");
  expect(statSync(file("run.sh")).mode & 0o777).toBe(0o750);
});

test("edits made at the same time are all kept", async () => {
  const { read, write, edit } = open();
  await write("list", "a b c");
  await Promise.all([..."abc"].map((letter) => edit("list", letter, letter.toUpperCase())));
  expect(await read("list")).toBe("A B C");
});

test("an edit keeps the secret that reading hides", async () => {
  const secret = randomUUID();
  const { file, read, edit } = open(undefined, { TOKEN: secret });
  writeFileSync(file("conf"), `key=${secret}\nport=1\n`);
  const shown = await read("conf");
  expect(shown).toBe("key=[secret:TOKEN]\nport=1\n");
  await edit("conf", "port=1", "port=2");
  expect(readFileSync(file("conf"), "utf8")).toBe(`key=${secret}\nport=2\n`);
});
