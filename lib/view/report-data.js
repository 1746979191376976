// The report's script, in three files that report.c joins. This one reads the page's data, which
// tables.c and data.c describe, and searches them. Only markup that they escaped is parsed as HTML.
"use strict";

const PAGE_ROWS = 25;
const SIMILAR_SETS = 8;
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const ABBREVIATIONS = {
    "transforming growth factor": "tgf",
    "tumor necrosis factor": "tnf",
    interferon: "ifn",
    interleukin: "il",
};

function add(parent, tag, text = "", className = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    if (className) element.className = className;
    return element;
}

// A long name may break after an underscore, and an interaction after its colon.
function allowBreaks(link) {
    const parts = link.textContent.split(/(?<=_|:(?=\D))/);
    link.replaceChildren(
        ...parts.flatMap((part) => [document.createElement("wbr"), part]).slice(1),
    );
    return link;
}

function addLink(parent, text, view) {
    return allowBreaks(
        Object.assign(add(parent, "a", text), { href: `#${new URLSearchParams(view)}` }),
    );
}

function addButton(parent, text, action, className = "") {
    const button = add(parent, "button", text, className);
    button.addEventListener("click", action);
    return button;
}

function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

// The data

function linesOf(id) {
    const element = document.getElementById(id);
    return element ? element.content.textContent.split("\n").slice(0, -1) : [];
}

// A set has a row for each contrast, strongest first.
function readSet(line, number, columns) {
    const heading = line.cells[1];
    const label = heading.firstChild ? heading.firstChild.textContent : "";
    const about = heading.firstElementChild ? heading.firstElementChild.textContent : "";
    const set = { number, label, about, name: line.dataset.name || label };
    const shown = [...line.cells].map((cell, i) =>
        i === 1 ? { text: label } : { text: cell.textContent, passed: cell.childElementCount > 0 },
    );
    const rowOf = (contrast) => {
        const own = contrast.split("\t");
        return shown.map((cell, i) => {
            if (!columns[i].varies) return cell;
            const [text, star] = own.shift().split("*");
            return { text: columns[i].names ? columns[i].names[text] : text, passed: star === "" };
        });
    };
    set.rows = line.dataset.contrasts ? line.dataset.contrasts.split("\n").map(rowOf) : [shown];
    return set;
}

function readTable() {
    const holder = document.createElement("template");
    holder.innerHTML = document.getElementById("rows").textContent;
    const source = holder.content.querySelector("table");
    const columns = [...source.tHead.rows[0].cells].map((cell) => ({
        name: cell.textContent,
        isText: cell.className === "text",
        filter: cell.dataset.filter,
        claim: cell.dataset.claim,
        varies: "varies" in cell.dataset,
        names: cell.dataset.names && cell.dataset.names.split("\t"),
    }));
    const sets = [...source.tBodies[0].rows].map((line, i) => readSet(line, i, columns));
    return { columns, sets, tableClass: source.className };
}

function readDropped() {
    const reasons = document.querySelectorAll(".reason");
    return linesOf("dropped-sets").map((line) => {
        const [name, about, size, reason] = line.split("\t");
        const limit = reasons[reason].textContent;
        const why = `Left out, with ${counted(Number(size), "gene")}; ${limit}.`;
        return { name, about, label: about ? `${about} (${name})` : name, why };
    });
}

const { columns, sets, tableClass } = readTable();
const dropped = readDropped();
const genes = linesOf("genes");
const memberLines = linesOf("members");

function membersOf(set) {
    if (set.members) return set.members;
    const line = memberLines[set.number] || "";
    const digits = line && Number(document.getElementById("members").dataset.digits);
    set.members = [];
    for (let at = 0; at < line.length; at += digits) {
        let code = 0;
        for (let i = at; i < at + digits; i++) code = 64 * code + BASE64.indexOf(line[i]);
        set.members.push({ gene: code >> 2, isDriver: (code & 2) > 0, isNegative: (code & 1) > 0 });
    }
    return set.members;
}

async function unpack(element) {
    const packed = Uint8Array.from(atob(element.content.textContent), (c) => c.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    const bytes = await new Response(stream).arrayBuffer();
    const fields = [];
    for (let at = 0; at < bytes.byteLength;) {
        const length = new DataView(bytes).getUint32(at);
        fields.push(new Uint8Array(bytes, at + 4, length));
        at += 4 + length;
    }
    return fields;
}

function textOf(bytes) {
    return new TextDecoder().decode(bytes);
}

// Searching

// Names spell the same thing in many ways: NF-κB, NF_KAPPAB, NFKB; TGF-beta, TGFB.
function fold(text) {
    const greek = { α: "alpha", β: "beta", γ: "gamma", κ: "kappa" };
    return text
        .toLowerCase()
        .replace(/[αβγκ]/g, (letter) => ` ${greek[letter]}`)
        .replace(/[^\p{L}\p{N}]+/gu, " ")
        .replace(/kappa ?b/g, "kb")
        .trim();
}

function wordsOf(set) {
    const words = fold(`${set.label} ${set.about}`);
    const phrases = new RegExp(Object.keys(ABBREVIATIONS).join("|"), "g");
    return `${words} | ${words.replace(phrases, (phrase) => ABBREVIATIONS[phrase])}`;
}

// A few letters must start a word of the name, and punctuation inside a word is optional.
function patternOf(word) {
    const parts = fold(word)
        .split(" ")
        .map((part, i) =>
            i && /^(alpha|beta|gamma)$/.test(part)
                ? `(${part}|${part[0]}\\d*\\b|${part[0]}r\\b)`
                : [...part].join(" ?"),
        );
    const isShort = /^\D{0,4}$|^.{0,2}$/.test(fold(word));
    const endsShort = parts.length > 1 && / \w$/.test(fold(word));
    return new RegExp(`${isShort ? "(^| )" : ""}${parts.join(" ?")}${endsShort ? "\\b" : ""}`, "u");
}

function matcherOf(query) {
    const patterns = query.split(/\s+/).filter(fold).map(patternOf);
    return (set) => {
        if (query && !patterns.length) return set.label.includes(query);
        set.words = set.words || wordsOf(set);
        return patterns.every((pattern) => pattern.test(set.words));
    };
}

// A query is a pattern's code, or else words of a name and perhaps a gene as well.
function search(query) {
    const lower = query.toLowerCase();
    const column = columns.findIndex((each) => each.filter === "pattern");
    const withPattern = sets.filter((set) => column >= 0 && set.rows[0][column].text === lower);
    if (withPattern.length)
        return { sets: withPattern, dropped: [], note: "These have that pattern." };
    const isNamed = matcherOf(query);
    const gene = genes.includes(query)
        ? genes.indexOf(query)
        : genes.findIndex((name) => name.toLowerCase() === lower);
    const holders = new Set(
        gene < 0 ? [] : sets.filter((set) => membersOf(set).some((member) => member.gene === gene)),
    );
    const found = sets.filter((set) => holders.has(set) || isNamed(set));
    const others = found.length - holders.size;
    const note =
        gene < 0
            ? ""
            : `The gene ${genes[gene]} is in ${counted(holders.size, "set")}` +
              (others ? `, and ${others} more match by name.` : ".");
    return { sets: found, dropped: dropped.filter(isNamed), note, gene, holders };
}
