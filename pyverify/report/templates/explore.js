// Every number was computed by pyverify. An element's data-frames lists its state at each λ.
const slider = document.getElementById("lam");
const moving = [...document.querySelectorAll("[data-frames]")].map(
  (element) => [element, Object.entries(JSON.parse(element.dataset.frames))],
);

function show() {
  for (const [element, attributes] of moving) {
    for (const [name, frames] of attributes) {
      if (name === "text") element.textContent = frames[slider.value];
      else element.setAttribute(name, frames[slider.value]);
    }
  }
}

slider.disabled = false;
slider.addEventListener("input", show);
window.addEventListener("pageshow", show); // a browser may restore the slider's position
show();
