// Reads BPMN files with bpmn-moddle, and prints each warning and then how many it read.
const { readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");

async function main(files) {
  const library = await import(pathToFileURL(require.resolve("bpmn-moddle")));
  const Moddle = library.BpmnModdle ?? library.default;
  for (const file of files) {
    const { warnings } = await new Moddle().fromXML(readFileSync(file, "utf8"));
    warnings.forEach((warning) => console.log(`${file}: ${warning.message}`));
  }
  console.log(`${files.length} read`);
}

main(process.argv.slice(2));
