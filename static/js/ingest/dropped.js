// Turns what was dropped or picked into files, each named by its path below the folder that was given.

const hidden = (name) => name.startsWith(".");

async function* filesBelow(folder, prefix) {
  const reader = folder.createReader();
  // A reader hands out a hundred entries at a time.
  for (let entries; (entries = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const entry of entries) if (!hidden(entry.name)) yield* filesOf(entry, prefix + entry.name);
  }
}

async function* filesOf(entry, name) {
  try {
    if (entry.isDirectory) yield* filesBelow(entry, name && `${name}/`);
    else yield { name, file: await new Promise(entry.file.bind(entry)) };
  } catch (error) {
    yield { name: name || entry.name, problem: `The browser cannot open it: ${error.message}` };
  }
}

export async function droppedFiles(transfer) {
  // The items are gone after the first await.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const given = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of given) {
    if (entry?.isDirectory) for await (const below of filesOf(entry, "")) found.push(below);
    else found.push({ name: file.name, file });
  }
  return found;
}

export function pickedFiles(input) {
  return [...input.files].map((file) => ({ name: file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file }));
}
