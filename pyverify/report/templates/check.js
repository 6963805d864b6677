for (const button of document.querySelectorAll("details > button")) {
  const script = button.nextElementSibling;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(script.textContent);
      button.textContent = "Copied";
    } catch {
      // The browser keeps the clipboard from pages that are not served securely.
      getSelection().selectAllChildren(script);
      button.textContent = "Selected; press Ctrl-C";
    }
  });
}
