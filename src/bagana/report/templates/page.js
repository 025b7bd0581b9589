// Gives each score of a written page its player. It follows player.js in one script.
/* global mount, pause */
const sounds = JSON.parse(document.getElementById("sounds").textContent);
for (const score of document.querySelectorAll(".score")) mount(score, sounds);
document.addEventListener("keydown", ({ key }) => key === "Escape" && pause());
