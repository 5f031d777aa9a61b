- uses: actions/setup-node@v4
  with:
#if .nvmrc .node-version
    node-version-file: "@FILE@"
#else
    node-version: lts/*
#endif
- uses: actions/cache@v4
  with:
    path: |
      ~/.npm
      ~/.local/share/pnpm/store
      ~/.cache/yarn
      ~/.yarn/berry/cache
      ~/.bun/install/cache
    key: hot-path-node-${{ runner.arch }}-${{ hashFiles('**/*-lock.*', '**/*.lock', '**/package.json') }}
    restore-keys: hot-path-node-${{ runner.arch }}-
- name: Install the project's Node packages
#if pnpm-lock.yaml
  working-directory: "@ITS_FOLDER@"
  run: |
    npm install --global --force corepack && corepack enable
    pnpm install --frozen-lockfile
#elif yarn.lock ~ ^__metadata:
  working-directory: "@ITS_FOLDER@"
  run: |
    npm install --global --force corepack && corepack enable
    yarn install --immutable
#elif yarn.lock
  working-directory: "@ITS_FOLDER@"
  run: |
    npm install --global --force yarn@1
    yarn install --frozen-lockfile
#elif bun.lock bun.lockb
  working-directory: "@ITS_FOLDER@"
  run: |
    npm install --global bun
    bun install --frozen-lockfile
#elif package-lock.json npm-shrinkwrap.json
  working-directory: "@ITS_FOLDER@"
  run: npm ci
#elif package.json */package.json
  working-directory: "@ITS_FOLDER@"
  run: npm install --no-package-lock
#else
  run: npm install --no-save vitest
#endif
