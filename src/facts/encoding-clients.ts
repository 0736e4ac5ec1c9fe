// What dependencies do with the values that they are given, as read in their source. loose-id's page names them.

/** The methods of clients that encode each parameter, wherever in the request it goes. */
const CLIENTS = [
  // Slides' `get` and some of Google's other APIs take an ID as `{+id}`, which keeps a slash.
  /^(?:googleapis(?:\.google)?|@googleapis\/slides)\.slides\(\)\.presentations\.(?!get$)/,
  /^(?:googleapis(?:\.google)?|@googleapis\/\w+)\.(?:calendar|docs|drive|forms|gmail|script|sheets|tasks|youtube)\(\)\./,
  /^(?:@octokit\/(?:rest|core)|octokit)\.Octokit\(\)\.(?!graphql)/,
  /^@supabase\/supabase-js\.createClient\(\)\.from\(\)\./,
  /^@elastic\/elasticsearch\.Client\(\)\.(?!transport)/,
  /^pocketbase\(\)\.collections?\b(?!.*subscribe)/,
  /^stripe(?:\.Stripe)?\(\)\.\w+\./,
  /^@slack\/web-api\.WebClient\(\)\.\w+\./,
  // Version 1, with its `Client`, does not encode.
  /^asana\.\w+Api\(\)\./,
  /^azure-devops-node-api(?:\/WebApi)?\.WebApi\(\)\.get\w+Api\(\)\./,
  /^@hubspot\/api-client\.Client\(\)\.[\w.]+Api\./,
  /^xero-node\.XeroClient\(\)\.\w+Api\./,
  /^@adyen\/api-library\.\w+API\(\)\.\w+Api\./,
  /^@mirohq\/miro-api\.MiroLowlevelApi\(\)\./,
  /^@datadog\/datadog-api-client\.v[12]\.\w+Api\(\)\./,
  /^(?:square\.Square|webflow-api\.Webflow|@vapi-ai\/server-sdk\.Vapi)Client\(\)\.\w+\./,
  /^auth0\.ManagementClient\(\)\.\w+\./,
  // Other resources, such as its snippets and users, take some IDs as they are.
  /^@gitbeaker\/(?:rest|node)\.Gitlab\(\)\.(?:Branches|Commits|MergeRequest(?:s|Notes|Discussions)|Pipelines|Repositor(?:ies|yFiles)|Tags)\./,
  /^ynab\.(?:(?:API|api)\(\)\.\w+|\w+Api\(\))\./,
];

/** Clients that take a URL as it is, each with the options whose fields they encode. */
const QUERY_OPTIONS: [client: RegExp, option: RegExp][] = [
  [/^axios(?:\.create\(\))?(?:\.\w+)?$/, /^params$/],
  [/^(?:got|ky)(?:\.(?:create|extend)\(\))*(?:\.\w+)?$/, /^searchParams$/],
  [/^ofetch\.\$?o?fetch(?:\.create\(\))?$/, /^(?:query|params)$/],
  [/^openapi-fetch\(\)\.[A-Z]+$/, /^params$/],
];

export function isEncodingClient(callee: string): boolean {
  // A subclass has the method from the client's prototype.
  const name = callee.replace(".prototype.", "().");
  return name.includes("().") && CLIENTS.some((client) => client.test(name));
}

export const queryOptionsOf = (callee: string): RegExp | undefined =>
  QUERY_OPTIONS.find(([client]) => client.test(callee))?.[1];
