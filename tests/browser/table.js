// Uses the table of results as a reader would, and logs what it shows.
"use strict";
{
    const block = document.querySelector("#results");
    const shown = (step) => {
        const names = [...block.querySelectorAll("td.name")].map((cell) => cell.textContent);
        console.log(`${step}: ${names.slice(0, 3).join(" ")}; ${block.querySelector("output").value}`);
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
    ["genes", "genes", "p L1", "p L1", "set", "Show more"].forEach(click);
    ["Set 999", "onerror", "nothing"].forEach(search);
    console.log(`${document.querySelectorAll("img, script").length} scripts and images`);
    console.log(`${performance.getEntriesByType("resource").length} requests`);
}
