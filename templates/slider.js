for (const slider of document.querySelectorAll(".slider")) {
  const steps = JSON.parse(slider.dataset.steps);
  const input = slider.querySelector("input");
  const show = () => {
    for (const output of slider.querySelectorAll("output")) output.textContent = steps[input.value][output.dataset.at];
    input.setAttribute("aria-valuetext", steps[input.value][0]);
  };
  input.addEventListener("input", show);
  show();
  slider.hidden = false;
}
