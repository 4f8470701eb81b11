// Puts the page together.

function offerThemes() {
  const button = document.getElementById('theme');
  const system = matchMedia('(prefers-color-scheme: dark)');
  const use = (isDark) => {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    button.textContent = isDark ? 'Light theme' : 'Dark theme';
  };
  system.addEventListener('change', () => use(system.matches));
  button.addEventListener('click', () => use(document.documentElement.dataset.theme !== 'dark'));
  use(system.matches);
  button.hidden = false;
}

function offerFlameViews(flames) {
  const views = [...flames.querySelectorAll('.flame-view')];
  if (views.length === 0) return;
  const show = (chosen) => views.forEach((view, index) => view.toggleAttribute('hidden', index !== chosen));
  views[0].before(choices('View', views.map((view) => view.dataset.title), show));
  flames.hidden = false;
}

const data = JSON.parse(document.getElementById('data').textContent);
const flames = document.getElementById('flames');
const {ranking, source} = rankingSections(data);
const time = [threadsSection(data, Boolean(ranking)), waitsSection(data), functionsSection(data)];
flames.before(...(ranking ? [ranking, source, ...time] : [...time, source]).filter(Boolean));
offerFlameViews(flames);
offerThemes();
document.getElementById('answer').after(html('nav', {'aria-label': 'Sections'},
    [...document.querySelectorAll('section[data-title]:not([hidden])')].map((part) =>
      html('a', {href: `#${part.id}`}, part.dataset.title))));
