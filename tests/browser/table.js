// Uses the table of results as a reader would, and logs what it shows.
"use strict";
{
    const block = document.querySelector("#table");
    const shown = (step) => {
        const names = [...block.querySelectorAll("tbody a")].map((cell) => cell.textContent);
        const count = block.querySelector("output").value.trim();
        console.log(`${step}: ${names.slice(0, 3).join(" ")}; ${count}`);
    };
    const click = (name) => {
        [...block.querySelectorAll("button")].find((button) => button.textContent === name).click();
        shown(name);
    };
    const search = (words) => {
        block.querySelector("input").value = words;
        block.querySelector("input").dispatchEvent(new Event("input"));
        shown(`search ${words}`);
    };
    shown("start");
    ["genes", "genes", "q L1", "q L1", "set", "Show more"].forEach(click);
    ["Set 999", "onerror", "nothing", ""].forEach(search);
    dispatchEvent(new Event("beforeprint"));
    console.log(`${block.querySelectorAll("tbody tr").length} rows in print`);
    dispatchEvent(new Event("afterprint"));
    console.log(`${document.querySelectorAll("img, script").length} scripts and images`);
    console.log(`${performance.getEntriesByType("resource").length} requests`);
}
console.log("done");
