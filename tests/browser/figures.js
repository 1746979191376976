// Logs every text that is small, clipped or overlaps another, and every image that does not decode.
"use strict";
{
    const figures = [...document.querySelectorAll("svg")].filter(
        (svg) => svg.getClientRects().length,
    );
    for (const figure of figures) {
        const edge = figure.getBoundingClientRect();
        const texts = [...figure.querySelectorAll("text")];
        const boxes = texts.map((text) => text.getBoundingClientRect());
        boxes.forEach((a, i) => {
            if (a.height < 10 && a.width > 10) console.log(`small: ${texts[i].textContent}`);
            if (
                a.left < edge.left ||
                a.right > edge.right ||
                a.top < edge.top ||
                a.bottom > edge.bottom
            )
                console.log(`clipped: ${texts[i].textContent}`);
            boxes.slice(0, i).forEach((b, j) => {
                const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
                const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
                if (across > 1 && down > 1)
                    console.log(`overlap: ${texts[i].textContent} and ${texts[j].textContent}`);
            });
        });
    }
    if (document.querySelector("main") && document.body.scrollWidth > innerWidth)
        console.log("too wide");
    console.log(`${figures.length} figures`);

    for (const element of document.querySelectorAll("image")) {
        const image = document.body.appendChild(new Image());
        image.onerror = () => console.log("broken image");
        image.onload = () => {
            const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d", {
                willReadFrequently: true,
            });
            canvas.drawImage(image, 0, 0);
            const pixel = (x, y) => canvas.getImageData(x, y, 1, 1).data.join();
            console.log(`image from ${pixel(0, 0)} to ${pixel(image.width - 1, image.height - 1)}`);
        };
        image.src = element.href.baseVal;
    }
}
addEventListener("load", () => setTimeout(() => console.log("done"), 100));
