// Goes through STEPS, which the test defines, and logs what each shows. A step is an address;
// "back"; "save TEXT", which presses that button and logs the file; or "dots", which logs the
// heights and colours of the opened set's dots.
/* global STEPS */
"use strict";
{
    const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
    const until = async (isDone) => {
        while (!isDone()) await new Promise((resume) => setTimeout(resume, 10));
    };
    const opened = document.getElementById("opened");

    const go = async (move) => {
        opened.replaceChildren();
        await new Promise((resume) => {
            addEventListener("popstate", resume, { once: true });
            move();
        });
        await until(() => opened.hidden || opened.firstChild);
        const parts = opened.hidden
            ? ["#table tbody a", "#table li", "output"]
            : ["#opened .verdict, #opened h3 + p:last-child", ".driver", "#opened li a"];
        return parts.map((part) => texts(part).join(" ").trim()).join(" | ");
    };

    const save = async (label) => {
        let file = null;
        URL.createObjectURL = (blob) => (file = blob) && "#";
        HTMLAnchorElement.prototype.click = () => {};
        const buttons = (opened.hidden ? document : opened).querySelectorAll("button");
        [...buttons].find((button) => button.textContent === label).click();
        await until(() => file);
        const text = await file.text();
        if (file.type === "image/png") return text.slice(1, 4);
        if (file.type !== "image/svg+xml") return text.replaceAll("\n", " / ");
        const svg = new DOMParser().parseFromString(text, file.type);
        return `${svg.documentElement.tagName}, ${svg.querySelectorAll("a").length} links`;
    };

    const dots = () =>
        [...opened.querySelectorAll("circle")]
            .map((dot) => `${dot.textContent}:${dot.getAttribute("cy")}${dot.getAttribute("fill")}`)
            .join(" ");

    const take = (step) => {
        if (step === "dots") return dots();
        if (step.startsWith("save ")) return save(`Save ${step.slice(5)}`);
        return go(() => (step === "back" ? history.back() : (location.hash = step)));
    };

    addEventListener("load", async () => {
        for (const step of STEPS) console.log(`${step}: ${await take(step)}`);
        console.log("done");
    });
}
