<!-- @component The ways to the other screens. Two columns leave most of a small window's height to the conversations. -->
<script lang="ts">
  import { app } from "../state/app.svelte";
  import { count } from "../ui/format";
  import { placeGroups } from "./places";
  import SidebarRow from "./SidebarRow.svelte";
</script>

<nav aria-label="Screens">
  {#each placeGroups as { name, places } (name)}
    <div role="group" aria-label={name}>
      {#each places as { screen, label, icon, awaiting } (screen)}
        {const waiting = $derived(awaiting?.(app.overview))}
        <SidebarRow
          {label}
          {icon}
          aria-label={waiting ? `${label} ${waiting}` : label}
          title={waiting ? `${count(waiting, "thing needs", "things need")} your attention` : undefined}
          current={app.screen === screen}
          onclick={() => app.go(screen)}
        >
          {#if waiting}<span class="count" data-tone="warn">{waiting > 99 ? "99+" : waiting}</span>{/if}
        </SidebarRow>
      {/each}
    </div>
  {/each}
</nav>

<style>
  div {
    --row-end: 2px;
    --row-gap: 7px;
    display: grid;
    grid-template-columns: minmax(0, 46fr) minmax(0, 54fr);
    padding-top: 4px;
    border-top: 1px solid var(--line);
  }
  div + div {
    margin-top: 4px;
  }
  /* A count covers the icon, because a column has no room for it beside the label. */
  .count {
    position: absolute;
    left: 8px;
    min-width: 18px;
    border-radius: 9px;
    background: var(--tone-soft);
    color: var(--tone);
    box-shadow: inset 0 0 0 1px var(--tone);
    font: 600 var(--text-xs) / 18px var(--font);
    text-align: center;
  }
</style>
