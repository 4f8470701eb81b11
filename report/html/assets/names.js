// Fitting and finding names, for flame graph files and for the page.

/** `forms` are ever shorter. The longest that fits, or else the start of the shortest. */
function fittingName(forms, letters) {
  if (letters < 3) return '';
  return forms.find((form) => form.length <= letters) ??
      Array.from(forms.at(-1)).slice(0, Math.floor(letters) - 1).join('') + '\u2026';
}

/** A name such as operator[] is searched for as it stands, whether or not it is also a regular expression; [kernel] only so. */
function matcher(query) {
  const ignoreCase = query === query.toLowerCase();
  const holds = (name) => (ignoreCase ? name.toLowerCase() : name).includes(query);
  try {
    const expression = new RegExp(query, ignoreCase ? 'i' : '');
    return expression.test('') || /^\[[^\]]*\]$/.test(query) ? holds : (name) => holds(name) || expression.test(name);
  } catch {
    return holds;
  }
}
