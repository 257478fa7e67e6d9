/** Show a passing message. `tone` is "", "good", "warn" or "bad". */
export function toast(text, tone = "") {
  const toasts = document.getElementById("toasts");
  [...toasts.children].find((shown) => shown.textContent === text)?.remove();
  const notice = Object.assign(document.createElement("div"), { className: `notice ${tone}`, textContent: text });
  toasts.append(notice);
  setTimeout(() => notice.remove(), tone === "bad" ? 8000 : 4000);
}
