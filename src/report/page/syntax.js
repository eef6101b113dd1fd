// Just enough syntax colouring to read by, for any language of the C or the Python family.

const KEYWORDS =
    "abstract|and|as|assert|async|await|break|case|catch|class|const|continue|def|default|defer|del|do|elif|else|" +
    "enum|except|export|extends|final|finally|fn|for|from|func|function|goto|if|impl|implements|" +
    "import|in|instanceof|interface|is|lambda|let|match|mut|namespace|new|not|or|package|pass|" +
    "private|protected|pub|public|raise|return|sizeof|static|struct|switch|template|throw|throws|" +
    "try|typedef|use|var|void|while|with|yield";
const STRINGS = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const LITERALS = String.raw`\d[\w.]*|true|false|null|NULL|nil|None|True|False`;

function tokenPattern(path) {
    const [comments, strings] = /\.(py|rb|sh|pl|pm)$/.test(path) ?
        [String.raw`#.*|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`, STRINGS] :
        [String.raw`//.*|/\*[^]*?(?:\*/|$)`, STRINGS];
    return new RegExp(String.raw`(${comments})|(${strings})|\b(${KEYWORDS})\b|\b(${LITERALS})\b`, "g");
}

/** For each line, its [start, end, kind] tokens. */
function tokenise(file) {
    const kinds = [null, "comment", "string", "keyword", "literal"];
    const lines = [[]];
    let lineStart = 0;
    let lineEnd = file.text.indexOf("\n");
    for (const match of file.text.matchAll(tokenPattern(file.path))) {
        const kind = kinds[match.findIndex((group, i) => i && group !== undefined)];
        for (let start = match.index, end = start + match[0].length; start < end;) {
            while (lineEnd >= 0 && lineEnd < start) {
                lines.push([]);
                lineStart = lineEnd + 1;
                lineEnd = file.text.indexOf("\n", lineStart);
            }
            const stop = lineEnd < 0 ? end : Math.min(end, lineEnd);
            lines.at(-1).push([start - lineStart, stop - lineStart, kind]);
            start = stop + 1;
        }
    }
    return lines;
}

/** A row's text as nodes, without its indentation if `trim`. */
function highlighted(row, trim = false) {
    if (row.isBare) {
        return h("span.comment", row.text);
    }
    row.file.tokens ??= tokenise(row.file);
    const nodes = [];
    let done = trim ? row.text.length - row.text.trimStart().length : 0;
    for (const [start, end, kind] of row.file.tokens[row.index] ?? []) {
        nodes.push(row.text.slice(done, start),
                   h(`span.${kind}`, row.text.slice(Math.max(start, done), end)));
        done = Math.max(done, end);
    }
    return [nodes, row.text.slice(done)];
}
