// The standard's JSON source text access, which Node 20 and TypeScript's library lack.
declare module "core-js-pure/actual/json" {
  const json: {
    parse(text: string, reviver: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
    stringify(value: unknown, replacer?: undefined, indent?: number): string;
    rawJSON(text: string): object;
    isRawJSON(value: unknown): boolean;
  };
  export default json;
}
