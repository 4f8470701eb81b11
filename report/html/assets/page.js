// Puts the page together.

function offerThemes() {
  const toggle = document.getElementById('theme');
  const system = matchMedia('(prefers-color-scheme: dark)');
  const use = (isDark) => {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    document.dispatchEvent(new Event('themechange'));
    toggle.textContent = isDark ? 'Light theme' : 'Dark theme';
  };
  system.addEventListener('change', () => use(system.matches));
  toggle.addEventListener('click', () => use(document.documentElement.dataset.theme !== 'dark'));
  use(system.matches);
  toggle.hidden = false;
}

async function start(main) {
  const model = await loadModel(document.getElementById('data').textContent);
  readAddress();
  const sections = [rankingSection(model), explorerSection(model)].filter(Boolean);
  if (sections.length > 0) main.append(filterBar(model, sections), ...sections, tooltip.element);
  announce();
  if (Object.keys(changedState()).some((key) => !['point', 'kind', 'search'].includes(key))) {
    document.getElementById('explorer')?.scrollIntoView();
  }
}

offerThemes();
const main = document.querySelector('main');
start(main).finally(() => main.removeAttribute('aria-busy')).catch((error) => {
  main.append(html('p', {class: 'warning'},
      `the charts cannot be drawn (${error.message}). The file may have been cut short, or the browser be from before 2023.`));
  throw error;
});
